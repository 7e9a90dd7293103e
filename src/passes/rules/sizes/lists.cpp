// Lists of sizes that are built and then patched.

#include <algorithm>

#include "passes/rules/building.h"
#include "passes/rules/sizes/rules.h"

namespace onnxkit {

// Where([0,1,1], 1, Concat(batch, [-1,-1])) -> Concat(batch, [1,1])
//
// Each part of the result is numbers, or what the Concat has there.
bool patch_sizes(const Node& node, Rewriter& rewriter) {
  const Fact& result = rewriter.fact(node.output());
  if (result.dtype != DataType::kInt64 || !result.values || result.shape->size() != 1) return false;
  for (const Value* input : node.inputs()) {
    const Node* concat = rewriter.producer(input, "Concat");
    if (!concat || rewriter.dtype(input) != result.dtype ||
        !rewriter.proves_same_shape(input, node.output())) {
      continue;
    }
    std::vector<Value*> parts;
    std::span<const Expr> rest = *result.values;
    for (Value* part : concat->inputs()) {
      const auto& own = rewriter.fact(part).values;
      if (!own || own->size() > rest.size()) break;
      const std::span<const Expr> wanted = rest.first(own->size());
      rest = rest.subspan(own->size());
      const auto are_equal = [&](const Expr& a, const Expr& b) {
        return rewriter.proves_equal(a, b);
      };
      if (std::ranges::equal(*own, wanted, are_equal)) {
        parts.push_back(part);
      } else if (std::ranges::all_of(wanted, &Expr::is_number)) {
        std::vector<int64_t> numbers;
        for (const Expr& size : wanted) numbers.push_back(*size.number());
        parts.push_back(rewriter.add_ints(numbers));
      }
    }
    if (parts.size() == concat->inputs().size()) {
      return rewriter.replace(node, rewriter.add_like(*concat, parts).output());
    }
  }
  return false;
}

}  // namespace onnxkit
