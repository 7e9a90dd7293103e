#include "passes/rules/sizes/rules.h"

#include "passes/rules/rules.h"

namespace onnxkit {

void add_size_rules(std::vector<Rule>& rules) {
  // clang-format off
  rules.insert(rules.end(), {
    {"fix-reshape-target", "Give a Reshape a constant target, with 0 and -1", {"Reshape"}, fix_reshape_target},
    {"fix-expand-target", "Give an Expand a constant target", {"Expand"}, fix_expand_target},
    {"fix-slice-bounds", "Give a Slice constant bounds, counted from the end", {"Slice"}, fix_slice_bounds},
    {"take-shape-earlier", "Read sizes from an input or an earlier value that has them", {"Shape"}, take_shape_earlier},
    {"select-sizes", "Pick sizes out of a shape with one node", {"Gather", "Slice", "Concat", "Squeeze", "Unsqueeze", "Reshape"}, select_sizes},
    {"patch-sizes", "Concatenate the sizes that arithmetic on a list of them gives", {"Where", "Abs", "Max", "Min", "Add", "Sub", "Mul", "Div"}, patch_sizes},
  });
  // clang-format on
}

}  // namespace onnxkit
