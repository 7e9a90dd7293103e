#include "passes/precision/hazards.h"

#include <algorithm>
#include <cmath>

#include "onnxkit/tensor/elements.h"
#include "passes/precision/operators.h"

// Keeping one operator in float32 is of no use if its result is cast at once. So a value that may
// not fit is followed until something brings it back into range:
//
//   Pow -> ReduceMean -> Add(epsilon) -> Sqrt -> Div        Mul(lowest) -> Add -> Softmax
//
// Likewise, a value that must be exact is followed back to where it is made.

namespace onnxkit::precision {
namespace {

enum class Scale : uint8_t {
  kModerate,
  /// One over something extreme. A product with it is a normalization.
  kInverse,
  /// It may be too large or too small.
  kExtreme,
};

struct Traits {
  void include(const Traits& other) {
    scale = std::max(scale, other.scale);
    is_count = is_count || other.is_count;
    is_learned = is_learned || other.is_learned;
  }

  Scale scale = Scale::kModerate;
  /// Computed from wide integers or doubles, without weights: a size, a position.
  bool is_count = false;
  /// Depends on a matrix of weights, so it is approximate anyway.
  bool is_learned = false;
};

bool is_matrix(const Tensor& tensor) {
  return std::ranges::count_if(tensor.dims(), [](int64_t size) { return size > 1; }) > 1;
}

class HazardFinder {
 public:
  HazardFinder(const Survey& survey, FitCache& fits) : survey_(survey), fits_(fits) {}

  Hazards run() {
    for (const Value* value : survey_.values) {
      if (Tensor* tensor = survey_[*value].tensor.get()) traits_[value] = traits_of(*tensor);
    }
    mark_mask_inputs();
    // A subgraph's inputs are known only after its nodes, so each level takes one more round.
    do {
      is_settled_ = true;
      for (const Node* node : survey_.nodes) follow(*node);
    } while (!is_settled_);
    keep_exact_operands();
    Hazards hazards{std::move(reasons_), {}};
    for (const Value* output : survey_.tree.root().outputs()) {
      if (at(output).scale != Scale::kModerate) hazards.outputs.push_back(output);
    }
    return hazards;
  }

 private:
  Traits traits_of(Tensor& tensor) {
    return {.scale = fits_.of(tensor).is_extreme() ? Scale::kExtreme : Scale::kModerate,
            .is_learned = is_matrix(tensor)};
  }

  Traits at(const Value* value) const {
    const auto found = traits_.find(value);
    return found == traits_.end() ? Traits() : found->second;
  }

  // In Softmax(scores + mask), a mask that the caller feeds holds the lowest float too.
  void mark_mask_inputs() {
    for (const Node* node : survey_.nodes) {
      const Node* sum = node->op().is("Softmax") ? producer_of(node->input(0)) : nullptr;
      if (!sum || !sum->op().is("Add")) continue;
      for (const Value* term : sum->inputs()) {
        while (producer_of(term) && family_of(term->producer()->op()) == Family::kLayout) {
          term = term->producer()->input(0);
        }
        if (survey_.is_candidate(term) && term->is_graph_input() && !survey_[*term].is_constant) {
          traits_[term].scale = Scale::kExtreme;
        }
      }
    }
  }

  static const Node* producer_of(const Value* value) { return value ? value->producer() : nullptr; }

  void follow(const Node& node) {
    if (node.op().is("Constant")) return;
    Traits read;
    for (size_t i = 0; i < node.inputs().size(); ++i) {
      const bool is_type_only = node.op().is("CastLike") && i == 1;
      if (!is_type_only && !is_setting(node, i)) read.include(at(node.input(i)));
    }
    if (node.op().is("ConstantOfShape")) read.include(traits_of(*fill_of(node)));
    if (casts_wide_numbers(node)) read = {.is_count = true};
    for_each_subgraph(node, [&](const Graph& inner) { cross(inner, read); });

    if (const std::string_view reason = reason_for(node, read); !reason.empty()) {
      reasons_.try_emplace(&node, reason);
    }
    const Traits made = {.scale = scale_after(node, read.scale),
                         .is_count = counts_after(node, read),
                         .is_learned = read.is_learned};
    for (const Value* output : node.outputs()) {
      if (is_floating_point(survey_[*output].dtype)) traits_[output].include(made);
    }
  }

  // Any operand may reach any input of the subgraph, and so may its results in the next iteration.
  void cross(const Graph& subgraph, Traits& read) {
    for (const Value* output : subgraph.outputs()) read.include(at(output));
    for (const Value* input : subgraph.inputs()) {
      if (!is_floating_point(survey_[*input].dtype)) continue;
      Traits& traits = traits_[input];
      if (read.scale > traits.scale || (read.is_count && !traits.is_count)) is_settled_ = false;
      traits.include(read);
    }
  }

  bool casts_wide_numbers(const Node& node) const {
    if ((!node.op().is("Cast") && !node.op().is("CastLike")) || !node.input(0)) return false;
    const DataType from = survey_[*node.input(0)].dtype;
    return from == DataType::kDouble || (is_integer(from) && bit_width(from) > 8);
  }

  static bool has_huge_factor(const Node& gemm) {
    constexpr double kLargestHalf = 65504;
    return std::ranges::any_of(gemm.attrs(), [](const Attr* attr) {
      return attr->type() == AttrType::kFloat && attr->has_value() &&
             std::abs(attr->as_float()) > kLargestHalf;
    });
  }

  bool grows(const Node& node) const {
    if (node.op().is("Mul")) return node.input(0) == node.input(1);
    if (node.op().is("Gemm")) return has_huge_factor(node);
    return family_of(node.op()) == Family::kGrowing ||
           (survey_.long_reductions.contains(&node) && !node.op().is("ReduceMean"));
  }

  std::string_view reason_for(const Node& node, const Traits& read) const {
    const Family family = family_of(node.op());
    if (survey_.long_reductions.contains(&node)) return "sums many elements";
    if (grows(node)) return "needs the range";
    if (family == Family::kExacting) return "needs the precision";
    if (family == Family::kGenerator) return "generates numbers";
    if (family == Family::kQuantization || reads_quantized(node)) return "is quantized";
    if (read.scale != Scale::kModerate) return "reads values that may be out of range";
    if (read.is_count && !(family == Family::kLayer && read.is_learned)) {
      return "computes with sizes or positions";
    }
    return {};
  }

  // A runtime fuses these into integer kernels, which a Cast in between would prevent.
  static bool reads_quantized(const Node& node) {
    return std::ranges::any_of(node.inputs(), [](const Value* input) {
      return producer_of(input) && input->producer()->op().is("DequantizeLinear");
    });
  }

  static bool is_bounded(OpId op) {
    return family_of(op) == Family::kBounded || op.is("Sin") || op.is("Cos");
  }

  static bool counts_after(const Node& node, const Traits& read) {
    if (node.op().is("Range")) return true;
    return read.is_count && !read.is_learned && !is_bounded(node.op()) && !node.op().is("Sqrt");
  }

  // Null unless it is a constant of one element.
  const Tensor* scalar(const Value* value) const {
    const Tensor* tensor = value ? survey_[*value].tensor.get() : nullptr;
    return tensor && tensor->element_count() == 1 ? tensor : nullptr;
  }

  bool inverts(const Node& node) const {
    if (node.op().is("Div")) return scalar(node.input(0)) && !scalar(node.input(1));
    if (!node.op().is("Pow")) return node.op().is("Reciprocal");
    const Tensor* exponent = scalar(node.input(1));
    return exponent && to_doubles(*exponent).front() < 0;
  }

  Scale scale_after(const Node& node, Scale read) const {
    const OpId op = node.op();
    if (is_bounded(op)) return Scale::kModerate;
    if (read == Scale::kExtreme && inverts(node)) return Scale::kInverse;
    if (grows(node)) return Scale::kExtreme;
    if (op.is("Mul") && read == Scale::kInverse) return Scale::kModerate;
    if (op.is("Div") && !scalar(node.input(1))) {
      const Traits divisor = at(node.input(1));
      if (divisor.scale == Scale::kExtreme || divisor.is_count) return Scale::kModerate;
    }
    // Otherwise one outlier would keep all later layers. The next one is as far as it goes.
    if (family_of(op) == Family::kLayer && !has_extreme_weight(node)) return Scale::kModerate;
    return read;
  }

  bool has_extreme_weight(const Node& node) const {
    return std::ranges::any_of(node.inputs(), [&](const Value* input) {
      return input && survey_[*input].tensor && at(input).scale == Scale::kExtreme;
    });
  }

  bool needs_exact(const Node& node, size_t input) const {
    if (node.op().is("Cast")) return node.output() && is_integer(survey_[*node.output()].dtype);
    return is_setting(node, input) || family_of(node.op()) == Family::kExacting;
  }

  void keep_exact_operands() {
    HashSet<const Value*> exact;
    for (size_t n = survey_.nodes.size(); n-- > 0;) {
      const Node& node = *survey_.nodes[n];
      const bool makes_exact =
          std::ranges::any_of(node.outputs(), [&](const Value* v) { return exact.contains(v); }) &&
          !(family_of(node.op()) == Family::kLayer && at(node.output()).is_learned);
      if (makes_exact) reasons_.try_emplace(&node, "computes angles, sizes or positions");
      for (size_t i = 0; i < node.inputs().size(); ++i) {
        const Value* input = node.input(i);
        if (!survey_.is_candidate(input)) continue;
        if (needs_exact(node, i) || (makes_exact && !at(input).is_learned)) exact.insert(input);
      }
    }
  }

  const Survey& survey_;
  FitCache& fits_;
  HashMap<const Value*, Traits> traits_;
  Reasons reasons_;
  bool is_settled_ = true;
};

}  // namespace

Hazards find_hazards(const Survey& survey, FitCache& fits) {
  return survey.widens() ? Hazards() : HazardFinder(survey, fits).run();
}

}  // namespace onnxkit::precision
