#include "passes/rules/building.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "onnxkit/tensor/elements.h"
#include "passes/rewrite/state.h"

namespace onnxkit {
namespace {

// A bias or a scale for each channel is smaller, and weights are not worth reading.
constexpr uint64_t kMostUniformElements = 1 << 16;
constexpr size_t kElementsInASample = 2;

Ref<Attr> ints_attr(std::string_view name, Span<int64_t> numbers) {
  return Attr::of_ints(name, {numbers.begin(), numbers.end()});
}

bool takes_attr(OpId op, std::string_view name, const Rewriter& rewriter) {
  const Schema* schema = find_schema(op, rewriter.opset());
  return schema && schema->find_attr(name);
}

// Tells most tensors from uniform ones without reading them whole.
bool starts_uniform(const Tensor& tensor) {
  const auto width = static_cast<size_t>(bit_width(tensor.dtype()) / 8);
  if (width == 0 || tensor.element_count() < kElementsInASample) return true;
  std::array<std::byte, kElementsInASample * sizeof(double)> sample{};
  tensor.storage()->read(0, std::span(sample).first(kElementsInASample * width));
  return std::ranges::equal(std::span(sample).first(width),
                            std::span(sample).subspan(width, width));
}

// The axes of `longer` that are 1 and that `shorter` lacks, if that is all the difference.
std::optional<std::vector<int64_t>> added_ones(const Dims& shorter, const Dims& longer,
                                               const Rewriter& rewriter) {
  std::vector<int64_t> axes;
  size_t matched = 0;
  for (size_t axis = 0; axis < longer.size(); ++axis) {
    if (matched < shorter.size() && rewriter.proves_equal(shorter[matched], longer[axis])) {
      ++matched;
    } else if (rewriter.proves_equal(longer[axis], 1)) {
      axes.push_back(static_cast<int64_t>(axis));
    } else {
      return std::nullopt;
    }
  }
  return matched == shorter.size() ? std::optional(axes) : std::nullopt;
}

}  // namespace

bool update_input(const Node& node, Rewriter& rewriter, size_t index, Value* value) {
  std::vector<Value*> inputs = inputs_of(node);
  inputs.resize(std::max(inputs.size(), index + 1));
  inputs[index] = value;
  return rewriter.update(node, inputs);
}

std::optional<double> uniform_value(const Value* value, const Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(value);
  if (!tensor || tensor->element_count() == 0 || tensor->element_count() > kMostUniformElements) {
    return std::nullopt;
  }
  const DataType dtype = tensor->dtype();
  const bool is_real = is_floating_point(dtype);
  if ((!is_real && !is_integer(dtype) && dtype != DataType::kBool) || !starts_uniform(*tensor) ||
      !rewriter.affords_reading(tensor->element_count())) {
    return std::nullopt;
  }
  const std::vector<double> numbers = to_doubles(*tensor);
  const double first = numbers.front();
  const auto differs = [&](double number) {
    return std::bit_cast<uint64_t>(number) != std::bit_cast<uint64_t>(first);
  };
  if (std::isnan(first) || (!is_real && std::abs(first) >= 0x1p53) ||
      std::ranges::any_of(numbers, differs)) {
    return std::nullopt;
  }
  return first;
}

std::optional<double> padding_value(const Node& pad, Rewriter& rewriter) {
  return pad.input(2) ? uniform_value(pad.input(2), rewriter)
                      : rewriter.call(pad).float_attr("value", 0);
}

bool broadcasts_into(const Value* operand, const Value* x, const Rewriter& rewriter) {
  const Dims* own = rewriter.shape(operand);
  const Dims* dims = rewriter.shape(x);
  if (!own || own->empty()) return own != nullptr;
  if (!dims || dims->size() < own->size()) return false;
  return std::equal(own->rbegin(), own->rend(), dims->rbegin(), [&](const Expr& a, const Expr& b) {
    return a == 1 || rewriter.proves_equal(a, b);
  });
}

// A 0 copies the input's size, whatever that is. A -1 is right only if no other size can be 0.
std::optional<ConstantTarget> constant_target(const Dims* from, const Dims& to,
                                              Rewriter& rewriter) {
  const detail::SizeKnowledge& knowledge = rewriter.state().engine().sizes();
  ConstantTarget target;
  size_t open_count = 0;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const Expr size = knowledge.simplify(to[axis]);
    const bool is_kept = from && axis < from->size() && rewriter.proves_equal((*from)[axis], size);
    target.allows_zero |= size == 0 && !is_kept;
    target.sizes.push_back(size.number().value_or(is_kept ? 0 : -1));
    open_count += size.is_number() ? 0 : 1;
  }
  if (target.allows_zero) {
    return open_count == 0 && rewriter.opset() >= 14 ? std::optional(target) : std::nullopt;
  }
  const auto free_count = std::ranges::count(target.sizes, -1);
  if (free_count > 1) return std::nullopt;
  for (size_t axis = 0; free_count == 1 && axis < to.size(); ++axis) {
    if (target.sizes[axis] == 0 && !rewriter.proves_at_least(to[axis], 1)) return std::nullopt;
  }
  return target;
}

Value* reshaped(Value* x, const Dims& to, Rewriter& rewriter) {
  const Dims* from = rewriter.shape(x);
  if (const auto axes = from ? added_ones(*from, to, rewriter) : std::nullopt) {
    return axes->empty() ? x : add_with_axes("Unsqueeze", x, *axes, rewriter);
  }
  if (const auto target = constant_target(from, to, rewriter)) {
    std::vector<Ref<Attr>> attrs;
    if (target->allows_zero) attrs.push_back(Attr::of_int("allowzero", 1));
    return rewriter.add("Reshape", {x, rewriter.add_ints(target->sizes)}, attrs);
  }
  const auto axes = from ? added_ones(to, *from, rewriter) : std::nullopt;
  return axes ? add_with_axes("Squeeze", x, *axes, rewriter) : nullptr;
}

Value* add_with_axes(OpId op, Value* x, Span<int64_t> axes, Rewriter& rewriter,
                     Span<Ref<Attr>> attrs) {
  if (!takes_attr(op, "axes", rewriter))
    return rewriter.add(op, {x, rewriter.add_ints(axes)}, attrs);
  std::vector<Ref<Attr>> all(attrs.begin(), attrs.end());
  all.push_back(ints_attr("axes", axes));
  return rewriter.add(op, {x}, all);
}

Value* add_transpose(Value* x, Span<int64_t> permutation, Rewriter& rewriter) {
  if (std::ranges::is_sorted(permutation)) return x;
  return rewriter.add("Transpose", {x}, {ints_attr("perm", permutation)});
}

const Node& add_split(Value* x, int64_t axis, Span<int64_t> sizes, Rewriter& rewriter) {
  const Ref<Attr> along = Attr::of_int("axis", axis);
  if (takes_attr("Split", "split", rewriter)) {
    return rewriter.add_node("Split", {x}, {along, ints_attr("split", sizes)}, sizes.size());
  }
  return rewriter.add_node("Split", {x, rewriter.add_ints(sizes)}, {along}, sizes.size());
}

Value* add_slice(Value* x, Span<AxisSlice> slices, Rewriter& rewriter) {
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  std::vector<int64_t> axes;
  std::vector<int64_t> steps;
  for (const AxisSlice& slice : slices) {
    starts.push_back(*slice.start.number());
    ends.push_back(*slice.end.number());
    axes.push_back(static_cast<int64_t>(slice.axis));
    steps.push_back(*slice.step.number());
  }
  const bool has_steps = std::ranges::any_of(steps, [](int64_t step) { return step != 1; });
  if (takes_attr("Slice", "starts", rewriter)) {
    if (has_steps) return nullptr;
    return rewriter.add(
        "Slice", {x},
        {ints_attr("starts", starts), ints_attr("ends", ends), ints_attr("axes", axes)});
  }
  return rewriter.add(
      "Slice", {x, rewriter.add_ints(starts), rewriter.add_ints(ends), rewriter.add_ints(axes),
                has_steps ? rewriter.add_ints(steps) : nullptr});
}

}  // namespace onnxkit
