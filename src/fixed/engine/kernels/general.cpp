// The operators that have no kernel of the engine's own. The kernels that fold constants refuse an
// integer Pow or reduction that they cannot compute exactly, but let the others wrap.

#include <algorithm>
#include <bit>
#include <cmath>

#include "fixed/engine/kernels/kernel.h"
#include "onnxkit/fixed/range.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"

namespace onnxkit::fixed::exact {
namespace {

void require_cast_fits(const Call& call, const Tensor& source, DataType target) {
  const Range range = Range::of_type(target);
  const std::string misfit = strformat("gives a value that does not fit in {}", to_string(target));
  if (is_floating_point(source.dtype())) {
    const auto least = static_cast<double>(range.lower);
    const auto end = static_cast<double>(range.upper + 1);
    for (const double value : to_doubles(source)) {
      if (std::isnan(value)) throw Overflow("reads a NaN");
      if (std::trunc(value) < least || value >= end) throw Overflow(misfit);
    }
  } else if (is_integer(source.dtype()) && !range.contains(Range::of_type(source.dtype()))) {
    const View values = widen(call.space, call.input(0));
    for (const int64_t value : std::span(values.as(), values.count())) {
      if (!range.contains(Range::of(value))) throw Overflow(misfit);
    }
  }
}

int measured_bits(const Call& call, size_t input) {
  View values = widen(call.space, call.input(input));
  measure(call.space, values);
  return values.bits;
}

// A width that holds every result of an operator that could wrap; nothing for the others.
std::optional<int> widest_result(const Call& call) {
  constexpr int kUnbounded = 128;
  const auto carries = [](uint64_t additions) { return 64 - std::countl_zero(additions); };
  const std::string_view type = call.node.op().type();
  const std::string_view reduction = call.attrs().string_attr("reduction", "none");
  if (type == "Sum") {
    int bits = 1;
    for (size_t i = 0; i < call.inputs.size(); ++i) bits = std::max(bits, measured_bits(call, i));
    return bits + carries(call.inputs.size() - 1);
  }
  if (type == "PRelu") return measured_bits(call, 0) + measured_bits(call, 1);
  if (reduction == "add" && call.has_input(2)) {
    return std::max(measured_bits(call, 0), measured_bits(call, 2)) +
           carries(call.input(2).count());
  }
  const bool wraps = type == "Einsum" || type == "Gemm" || type == "CumProd" || type == "Shrink" ||
                     (type == "BitShift" && call.attrs().string_attr("direction") != "RIGHT") ||
                     (reduction != "none" && reduction != "max" && reduction != "min");
  return wraps ? std::optional(kUnbounded) : std::nullopt;
}

void require_no_wrapping(const Call& call, const Inference& inference) {
  const DataType dtype = inference.outputs().front()->dtype;
  if (!is_integer(dtype)) return;
  if (call.node.op().is("Cast") || call.node.op().is("CastLike")) {
    require_cast_fits(call, *inference.call().input(0).constant, dtype);
  } else if (widest_result(call).value_or(0) > bit_width(dtype)) {
    throw CannotEvaluate("the exact engine cannot tell whether it overflows");
  }
}

}  // namespace

void run_general(Call& call) {
  const Inference inference(call, 0);
  require_no_wrapping(call, inference);
  KernelBudget budget;
  const std::vector<Ref<Tensor>> results = evaluate(inference.call(), inference.outputs(), budget);
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i]) call.outputs[i] = to_view(call.space, *results[i]);
  }
}

}  // namespace onnxkit::fixed::exact
