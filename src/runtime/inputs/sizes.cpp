// Open sizes are first guessed, within the bounds that symbolic inference finds. Inference is then
// run on those numbers, and while a node fails, sizes are changed to whatever gets furthest.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

#include "onnxkit/support/limits.h"
#include "runtime/inputs/plan.h"
#include "support/strings.h"

namespace onnxkit::runtime::generation {
namespace {

constexpr size_t kRunsToTheEnd = std::numeric_limits<size_t>::max();
constexpr int64_t kLargestGuess = int64_t{1} << 24;
constexpr size_t kMostRelatedSizes = 6;

struct OpenSize {
  enum class Kind : uint8_t { kBatch, kPlain, kPixels, kOnlyOfMasks };

  std::string name;
  Kind kind;
  /// Sizes with one number are guessed alike.
  int64_t number;
};

OpenSize::Kind kind_of(const PlannedInput& input, size_t axis, std::string_view name) {
  using enum OpenSize::Kind;
  const size_t rank = input.dims->size();
  if (mentions(name, "batch") || (axis == 0 && rank > 1)) return kBatch;
  if (input.is_mask()) return kOnlyOfMasks;
  const bool is_picture = rank == 4 && axis >= 2 && !input.is_cache() &&
                          (*input.dims)[1].number().value_or(5) <= 4 &&
                          !(*input.dims)[3].is_number();
  return is_picture || mentions(name, "height") || mentions(name, "width") ? kPixels : kPlain;
}

// Those that others may depend on come first.
std::vector<OpenSize> find_open_sizes(const Plan& plan) {
  std::vector<OpenSize> open;
  HashMap<std::string, size_t> positions;
  // Sizes without a name are likely to be equal where they have the same axis.
  std::array<HashMap<std::string, int64_t>, 4> numbers;
  for (const PlannedInput& input : plan.inputs) {
    for (size_t axis = 0; input.dims && axis < input.dims->size(); ++axis) {
      for (const std::string& name : (*input.dims)[axis].symbols()) {
        if (plan.sizes.contains(name)) continue;
        const OpenSize::Kind kind = kind_of(input, axis, name);
        const auto [entry, is_new] = positions.try_emplace(name, open.size());
        if (!is_new && open[entry->second].kind != OpenSize::Kind::kOnlyOfMasks) continue;
        auto& known = numbers.at(static_cast<size_t>(kind));
        const std::string key = name.starts_with('#') ? strformat("#{}", axis) : name;
        const int64_t number =
            known.try_emplace(key, static_cast<int64_t>(known.size())).first->second;
        if (is_new) open.emplace_back();
        open[entry->second] = {name, kind, number};
      }
    }
  }
  std::ranges::stable_sort(open, {}, &OpenSize::kind);
  return open;
}

class SizeSearch {
 public:
  SizeSearch(Plan& plan, size_t variant)
      : plan_(plan), variant_(static_cast<int64_t>(variant % 1024)) {}

  void run() {
    for (size_t index = 0; index < plan_.inputs.size(); ++index) {
      if (!plan_.inputs[index].dims && !plan_.inputs[index].given) choose_rank(index);
    }
    open_ = find_open_sizes(plan_);
    if (open_.empty()) return;
    guess();
    for (size_t reached = try_sizes(); reached != kRunsToTheEnd;) {
      const size_t further = improve(reached);
      if (further == reached) return;
      reached = further;
    }
  }

 private:
  bool may_go_on() const { return work_ < limits::kMaxSizeSearchSteps; }

  void infer(InferenceEngine& engine, const std::function<bool()>& go_on) {
    // Starting costs time in the size of the graph, however soon a node fails.
    work_ += plan_.inputs.size() + plan_.model.graph().node_count() / 4;
    engine.set_observer([this](const InferredNode& /*node*/) { ++work_; });
    infer_plan(plan_, engine, go_on);
  }

  void choose_rank(size_t index) {
    const auto dims_of_rank = [&](size_t rank) {
      Dims dims;
      for (size_t axis = 0; axis < rank; ++axis) {
        dims.push_back(Expr::symbol(strformat("#{}.{}", index, axis)));
      }
      return dims;
    };
    size_t best = 2;
    size_t fewest = kRunsToTheEnd;
    for (const size_t rank : {2, 1, 3, 4, 5, 0}) {
      if (fewest == 0 || !may_go_on()) break;
      plan_.inputs[index].dims = dims_of_rank(rank);
      InferenceEngine engine(plan_.model, true);
      infer(engine, [] { return true; });
      if (engine.conflicts().size() < fewest) best = rank;
      fewest = std::min(fewest, engine.conflicts().size());
    }
    plan_.inputs[index].dims = dims_of_rank(best);
  }

  int64_t preferred(const OpenSize& size) const {
    switch (size.kind) {
      case OpenSize::Kind::kBatch:
        return size.number + (variant_ == 2 ? 1 : variant_ + 2);
      case OpenSize::Kind::kPixels:
        return 32 * (2 + size.number + variant_);
      case OpenSize::Kind::kOnlyOfMasks: {
        const Expr past = plan_.cache_length();
        const Expr total = plan_.token_count() + (past.is_unknown() ? 0 : past);
        if (const auto length = total.evaluate(plan_.sizes)) return *length;
        break;
      }
      case OpenSize::Kind::kPlain:
        break;
    }
    return 12 + 3 * size.number + 5 * variant_;
  }

  // Well above a least size, where a stack of convolutions would leave a single element.
  int64_t guess_within(const OpenSize& size, Bounds bounds) const {
    const int64_t lower = std::clamp<int64_t>(bounds.lower, 0, kLargestGuess);
    const int64_t upper = std::max(bounds.upper, lower);
    int64_t guess = preferred(size);
    if (guess < lower) {
      guess = size.kind == OpenSize::Kind::kOnlyOfMasks ? lower : lower * (2 + variant_) + guess;
    }
    if (guess <= upper) return guess;
    return upper - (size.number + variant_) % ((upper - lower) / 2 + 1);
  }

  void guess() {
    InferenceEngine engine(plan_.model, true);
    infer(engine, [] { return true; });
    for (const ShapeConflict& conflict : engine.conflicts()) hopeless_.insert(conflict.node);
    const Constraints& constraints = engine.sizes().constraints();
    // A size that was solved for follows from the others.
    std::ranges::stable_partition(open_, [&](const OpenSize& size) {
      return constraints.simplify(Expr::symbol(size.name)).name() == size.name;
    });
    for (const OpenSize& size : open_) {
      const Expr symbol = Expr::symbol(size.name);
      const Expr solved = constraints.simplify(symbol);
      const std::optional<int64_t> forced = solved.evaluate(plan_.sizes);
      const int64_t value =
          forced.value_or(-1) >= 0 ? *forced : guess_within(size, constraints.bounds(solved));
      plan_.sizes[size.name] = value;
      if (!constraints.proves_different(symbol, value)) {
        engine.sizes().require_equal(symbol, value, "sizes");
      }
    }
  }

  // How many nodes come before the first that fails.
  size_t try_sizes() {
    InferenceEngine engine(plan_.model, true);
    size_t passed = 0;
    size_t seen = 0;
    bool has_failed = false;
    infer(engine, [&] {
      for (; seen < engine.conflicts().size(); ++seen) {
        has_failed = has_failed || !hopeless_.contains(engine.conflicts()[seen].node);
      }
      passed += has_failed ? 0 : 1;
      return !has_failed;
    });
    return has_failed ? passed : kRunsToTheEnd;
  }

  std::vector<Sizes> changes() const {
    std::vector<Sizes> changes;
    const auto now = [&](const OpenSize& size) { return plan_.sizes.at(size.name); };
    std::vector<int64_t> related;
    for (const auto& [name, value] : plan_.sizes) {
      if (value > kLargestGuess || std::ranges::count(related, value) > 0) continue;
      if (related.size() < kMostRelatedSizes) related.push_back(value);
    }
    const auto for_each_size = [&](const std::function<int64_t(const OpenSize&)>& change) {
      Sizes together;
      for (auto size = open_.rbegin(); size != open_.rend(); ++size) {
        changes.push_back({{size->name, change(*size)}});
        if (size->kind != OpenSize::Kind::kBatch) together.emplace(size->name, change(*size));
      }
      if (together.size() > 1) changes.push_back(std::move(together));
    };
    const auto round_up = [&](int64_t step) {
      for_each_size([&](const OpenSize& size) {
        return (now(size) + step - 1) / step * step + (now(size) < step ? step * variant_ : 0);
      });
    };
    const auto set_to = [&](int64_t value) {
      if (value > 1) for_each_size([&](const OpenSize& /*size*/) { return value; });
    };

    for (size_t i = 0; i < related.size(); ++i) {
      set_to(related[i]);
      for (size_t j = 0; j < i; ++j) {
        const int64_t a = related[i];
        const int64_t b = related[j];
        for (const int64_t value : {a + b, std::abs(a - b), a * b}) {
          // A size does not follow from itself.
          for_each_size([&](const OpenSize& size) {
            return value > 1 && now(size) != a && now(size) != b ? value : now(size);
          });
        }
      }
    }
    for (int64_t step = 2; step <= 16; ++step) round_up(step);
    for (int64_t step = 32; step <= 16384; step *= 2) round_up(step);
    for (const int64_t step : {24, 28, 48, 56, 96, 100, 112, 160, 224}) round_up(step);
    for (int64_t value = 32; value > 1; --value) set_to(value);
    // Last, since it also hides a mismatch by being broadcast.
    for_each_size([](const OpenSize& /*size*/) { return 1; });
    return changes;
  }

  // Makes the first change that lets every node run, or else the one that gets furthest.
  size_t improve(size_t reached) {
    const Sizes start = plan_.sizes;
    Sizes best = start;
    HashSet<std::string> tried;
    if (open_.size() > limits::kMaxSearchedSizes) return reached;
    for (const Sizes& change : changes()) {
      if (reached == kRunsToTheEnd || !may_go_on()) break;
      plan_.sizes = start;
      for (const auto& [name, value] : change) plan_.sizes[name] = std::min(value, kLargestGuess);
      std::string key;
      for (const OpenSize& size : open_) key += strformat("{},", plan_.sizes.at(size.name));
      if (plan_.sizes == start || !tried.insert(std::move(key)).second) continue;
      if (const size_t passed = try_sizes(); passed > reached) {
        reached = passed;
        best = plan_.sizes;
      }
    }
    plan_.sizes = std::move(best);
    return reached;
  }

  Plan& plan_;
  int64_t variant_;
  std::vector<OpenSize> open_;
  // Nodes that fail at every size.
  HashSet<const Node*> hopeless_;
  uint64_t work_ = 0;
};

}  // namespace

void choose_sizes(Plan& plan, size_t variant) { SizeSearch(plan, variant).run(); }

}  // namespace onnxkit::runtime::generation
