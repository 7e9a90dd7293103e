#include "runtime/verify/divergence.h"

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "onnxkit/tensor/elements.h"
#include "runtime/verify/dataflow.h"
#include "runtime/verify/pairing.h"
#include "runtime/verify/probe.h"
#include "support/strings.h"

namespace onnxkit::runtime::verifying {
namespace {

using ValueSet = HashSet<const Value*>;

std::string changed_constant(const Node& first, const Node& second) {
  if (first.op() != second.op()) return {};
  for (size_t i = 0; i < second.inputs().size(); ++i) {
    const Tensor* a = first.input(i) ? constant_in(*first.input(i)) : nullptr;
    const Tensor* b = second.input(i) ? constant_in(*second.input(i)) : nullptr;
    // A constant of another type only follows its node.
    if (!a || !b || a->dtype() != b->dtype()) continue;
    if (!same_content(*a, *b)) return escape(second.input(i)->name());
  }
  return {};
}

// A model in another precision has other types all through, so inner floats count by value alone.
Difference compare_inner(const Datum& first, const Datum& second, const Tolerance& tolerance,
                         Extent extent) {
  const DataType a = first.array.dtype();
  const DataType b = second.array.dtype();
  const auto is_wide_float = [](DataType dtype) {
    return is_floating_point(dtype) && bit_width(dtype) >= 16;
  };
  if (a == b || !is_wide_float(a) || !is_wide_float(b)) {
    return compare(first, second, tolerance, extent);
  }
  Tolerance coarse = tolerance;
  coarse.precision = coarser(tolerance.precision, coarser(a, b));
  const auto as_floats = [](const Array& array) -> Datum {
    if (array.dtype() == DataType::kFloat) return array;
    return Array::from_tensor(
        *from_doubles(DataType::kFloat, array.dims(), to_doubles(*array.to_tensor())));
  };
  return compare(as_floats(first.array), as_floats(second.array), coarse, extent);
}

// All values here are the second model's, unless they are called counterparts.
class DivergenceFinder {
 public:
  explicit DivergenceFinder(const DivergenceSearch& search)
      : search_(search),
        graph_(search.second.graph()),
        first_(search.first, search.feeds, search.session),
        second_(search.second, search.feeds, search.session) {}

  std::optional<Divergence> run() {
    measure_all(find_suspects());
    const Value* value = choose(find_origins(find_suspects()));
    if (!value) return std::nullopt;
    const auto& [counterpart, difference, is_float] = verdicts_.at(value);
    return Divergence{.value = to_comparison(value->name(), difference),
                      .first_node = describe(*counterpart->producer()),
                      .second_node = describe(*value->producer()),
                      .first_name = escape(counterpart->name()),
                      .constant = changed_constant(*counterpart->producer(), *value->producer())};
  }

 private:
  struct Pair {
    const Value* counterpart;
    const Value* value;
  };
  // Against the nearest of a value's counterparts.
  struct Verdict {
    const Value* counterpart;
    Difference difference;
    bool is_float;
  };

  bool agrees(const Value* value) const {
    const auto found = verdicts_.find(value);
    return found != verdicts_.end() && found->second.difference.agrees();
  }
  bool differs(const Value* value) const { return verdicts_.contains(value) && !agrees(value); }

  // What a differing output is computed from, with no value on the way that is known to agree.
  ValueSet find_suspects() const {
    ValueSet suspects;
    for (const Value* output : graph_.outputs()) {
      if (std::ranges::count(search_.outputs, output->name()) > 0) suspects.insert(output);
    }
    const auto is_suspect = [&](const Value* value) { return suspects.contains(value); };
    for (const Node& node : graph_.reversed()) {
      if (std::ranges::none_of(node.outputs(), is_suspect)) continue;
      for (const Value* value : values_read_by(node)) {
        if (!agrees(value)) suspects.insert(value);
      }
    }
    return suspects;
  }

  void measure_all(const ValueSet& values) {
    const Counterparts counterparts = find_counterparts(search_.first.graph(), graph_);
    std::vector<Pair> batch;
    uint64_t bytes = 0;
    for (const Node& node : graph_) {
      for (const Value* value : node.outputs()) {
        const auto found = counterparts.find(value);
        if (found == counterparts.end() || !values.contains(value)) continue;
        for (const Value* counterpart : found->second) {
          if (!can_compare(*counterpart, *value)) continue;
          const uint64_t more = first_.bytes_of(*counterpart) + second_.bytes_of(*value);
          if (bytes + more > search_.batch_bytes) {
            measure(std::exchange(batch, {}));
            bytes = 0;
          }
          batch.push_back({counterpart, value});
          bytes += more;
        }
      }
    }
    measure(batch);
  }

  bool can_compare(const Value& counterpart, const Value& value) const {
    // An output is no better for being equal to some other value.
    if (value.is_graph_output() && value.name() != counterpart.name()) return false;
    return first_.can_fetch(counterpart) && second_.can_fetch(value) &&
           search_.randomness.extent_of(counterpart) != Extent::kType;
  }

  static HashMap<const Value*, Datum> fetch(const Probe& probe, const std::vector<Pair>& batch,
                                            const Value* Pair::* side) {
    HashMap<const Value*, Datum> data;
    std::vector<std::string> names;
    for (const Pair& pair : batch) {
      if (data.try_emplace(pair.*side).second) names.emplace_back((pair.*side)->name());
    }
    std::vector<Datum> fetched = probe.fetch(names);
    auto next = fetched.begin();
    for (auto& entry : data) entry.second = std::move(*next++);
    return data;
  }

  void measure(const std::vector<Pair>& batch) {
    if (batch.empty()) return;
    const auto wanted = fetch(first_, batch, &Pair::counterpart);
    const auto got = fetch(second_, batch, &Pair::value);
    for (const auto& [counterpart, value] : batch) {
      const Extent extent = search_.randomness.extent_of(*counterpart);
      const Datum& datum = got.at(value);
      const auto judge = value->is_graph_output() ? compare : compare_inner;
      Verdict verdict{counterpart, judge(wanted.at(counterpart), datum, search_.tolerance, extent),
                      is_floating_point(datum.array.dtype())};
      if (verdict.difference.agrees() && extent != Extent::kElements) continue;
      if (verdict.difference.in_form && !is_surely_meant(*counterpart, *value)) continue;
      const auto rank = [](const Verdict& v) {
        return std::pair(v.difference.in_form, v.difference.excess);
      };
      const auto [entry, is_new] = verdicts_.try_emplace(value, verdict);
      if (!is_new && rank(verdict) < rank(entry->second)) entry->second = std::move(verdict);
    }
  }

  // Otherwise another shape more likely means that the two are no pair.
  static bool is_surely_meant(const Value& counterpart, const Value& value) {
    return value.name() == counterpart.name() ||
           value.producer()->op() == counterpart.producer()->op();
  }

  // The suspects that differ though nothing that they are computed from does, in order.
  std::vector<const Value*> find_origins(const ValueSet& suspects) const {
    std::vector<const Value*> origins;
    ValueSet affected;
    const auto is_affected = [&](const Value* value) { return affected.contains(value); };
    for (const Node& node : graph_) {
      const bool inherits = std::ranges::any_of(values_read_by(node), is_affected);
      for (const Value* value : node.outputs()) {
        if (!suspects.contains(value) || !(inherits || differs(value))) continue;
        affected.insert(value);
        if (!inherits) origins.push_back(value);
      }
    }
    return origins;
  }

  // A rewritten value that many nodes share differs on purpose, and yet lies before a differing
  // output. It gives itself away where something that is computed from it agrees again.
  const Value* choose(const std::vector<const Value*>& origins) const {
    ValueSet healing;
    const auto heals = [&](const Value* value) {
      return agrees(value) ? verdicts_.at(value).is_float : healing.contains(value);
    };
    for (const Node& node : graph_.reversed()) {
      if (reads_only_shapes(node) || std::ranges::none_of(node.outputs(), heals)) continue;
      for (const Value* value : values_read_by(node)) healing.insert(value);
    }
    const auto lasting = std::ranges::find_if_not(origins, heals);
    if (lasting != origins.end()) return *lasting;
    return origins.empty() ? nullptr : origins.front();
  }

  const DivergenceSearch& search_;
  const Graph& graph_;
  const Probe first_;
  const Probe second_;
  HashMap<const Value*, Verdict> verdicts_;
};

}  // namespace

std::optional<Divergence> find_divergence(const DivergenceSearch& search) {
  return DivergenceFinder(search).run();
}

}  // namespace onnxkit::runtime::verifying
