#include "passes/rules/layout/rules.h"

#include "passes/rules/layout/operators.h"
#include "passes/rules/rules.h"

namespace onnxkit {

void add_layout_rules(std::vector<Rule>& rules) {
  const auto both = [](std::vector<OpId> first, const std::vector<OpId>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  const std::vector<OpId> reshapes = {"Reshape", "Flatten", "Squeeze", "Unsqueeze"};
  const std::vector<OpId> views =
      both(both(reshapes, {"Expand", "Tile", "Gather", "Transpose"}), plain_reductions());
  // clang-format off
  rules.insert(rules.end(), {
    {"remove-noop-reshapes", "Remove a Reshape, Flatten, Squeeze or Unsqueeze that keeps the shape", reshapes, remove_noop},
    {"remove-noop-expands", "Remove an Expand or a Tile that repeats nothing", {"Expand", "Tile"}, remove_noop},
    {"remove-noop-slices", "Remove a Slice, Gather or Split that takes everything in order", {"Slice", "Gather", "Split"}, remove_noop},
    {"remove-noop-pads", "Remove a Pad whose pads are all 0", {"Pad"}, remove_noop},
    {"remove-noop-concats", "Remove a Concat of one input", {"Concat"}, remove_noop},
    {"remove-noop-transposes", "Remove a Transpose that moves nothing", {"Transpose"}, remove_noop},
    {"remove-noop-resizes", "Remove a Resize by 1", {"Resize", "Upsample"}, remove_noop},
    {"remove-noop-reductions", "Remove a reduction over axes of size 1", plain_reductions(), remove_noop},
    {"merge-transposes", "Merge a Transpose of a Transpose", {"Transpose"}, merge_transposes},
    {"merge-reshapes", "Merge nodes that change only the shape", views, merge_reshapes},
    {"shorten-shuffles", "Do a run of Reshape and Transpose nodes with one Transpose", views, shorten_shuffle},
    {"cancel-transposes", "Cancel transposes across elementwise and per-axis operators", {"Transpose"}, cancel_transposes},
    {"cancel-transposes-across-split", "Merge a Transpose before a Split into those after it", {"Transpose"}, cancel_transposes_across_split},
    {"share-transpose", "Transpose one result instead of several operands", both(broadcasting_operators(), {"Concat"}), share_transpose},
    {"skip-transpose", "Reduce or index the input of a Transpose instead", both(reductions(), {"Gather"}), skip_transpose},
    {"cancel-reshapes", "Cancel reshapes across elementwise operators", reshapes, cancel_reshapes},
    {"take-parts", "Read the inputs of a Concat instead of cutting them out again", {"Slice", "Gather", "Split"}, take_parts},
    {"merge-slices", "Merge a Slice of a Slice", {"Slice"}, merge_slices},
    {"reshape-selection", "Merge a Gather or a Slice and a reshape into one Gather", reshapes, reshape_selection},
    {"split-siblings", "Turn Slice and Gather nodes that partition an axis into a Split", both(reshapes, {"Slice", "Gather"}), split_siblings},
    {"remove-empty-parts", "Remove the empty inputs of a Concat", {"Concat"}, remove_empty_parts},
    {"flatten-concats", "Merge a Concat into the Concat that reads it", {"Concat"}, flatten_concats},
    {"join-constant-parts", "Merge neighbouring constants in a Concat", {"Concat"}, join_constant_parts},
    {"rejoin-parts", "Read a value instead of concatenating all its parts", {"Concat"}, rejoin_parts},
    {"gather-parts", "Turn a Split and a Concat that reorders its parts into a Gather", {"Concat"}, gather_parts},
    {"merge-pads", "Merge a Pad of a Pad", {"Pad"}, merge_pads},
    {"merge-expands", "Merge an Expand of an Expand", {"Expand"}, merge_expands},
    {"broadcast-implicitly", "Remove an Expand before an operator that broadcasts", broadcasting_operators(), broadcast_implicitly},
    {"delay-expand", "Move an Expand behind an elementwise operator", both(broadcasting_operators(), unary_operators()), delay_expand},
    {"remove-ordered-gather", "Reshape instead of gathering by a grid of all positions", {"Gather", "GatherND"}, remove_ordered_gather},
    {"settle-range-test", "Remove a comparison that every element of a Range passes", {"And", "Where", "Expand"}, settle_range_test},
    {"reshape-reduction", "Merge a reshape into the keepdims of a reduction", reshapes, reshape_reduction},
  });
  // clang-format on
}

}  // namespace onnxkit
