#include "ops/shapes/concatenation.h"

#include <algorithm>

#include "ops/shapes/assumptions.h"

namespace onnxkit {

// ONNX Runtime compares only the parts that have elements, and takes the sizes from those.
Dims concatenated_sizes(ShapeContext& context, const std::vector<Dims>& parts,
                        std::optional<size_t> axis) {
  constexpr std::string_view kWhat = "the sizes that are not concatenated";
  const auto is_positive = [&](const Expr& size) { return context.proves_at_least(size, 1); };
  std::vector<bool> is_filled;
  Dims result(parts.front().size());
  for (size_t i = 0; i < result.size(); ++i) {
    if (i == axis) continue;
    Expr& size = result[i];
    const Expr first = context.simplify(parts.front()[i]);
    const auto agrees = [&](const Dims& part) { return context.simplify(part[i]) == first; };
    if (std::ranges::all_of(parts, agrees)) {
      size = first;
      continue;
    }
    for (size_t part = 0; part < parts.size(); ++part) {
      if (part == is_filled.size())
        is_filled.push_back(std::ranges::all_of(parts[part], is_positive));
      if (is_filled[part]) size = context.require_equal(size, parts[part][i], kWhat);
    }
    assume(context, [&] {
      for (const Dims& part : parts) size = context.require_equal(size, part[i], kWhat);
    });
  }
  return result;
}

}  // namespace onnxkit
