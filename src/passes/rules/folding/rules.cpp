#include "passes/rules/folding/rules.h"

#include "passes/rules/rules.h"

namespace onnxkit {

// The first and the fourth do what the passes of the same names do, and are switched off with them.
void add_folding_rules(std::vector<Rule>& rules) {
  // clang-format off
  rules.insert(rules.end(), {
    {"eliminate-identities", "Remove Identity nodes", {"Identity"}, remove_identity},
    {"fold-constants", "Compute nodes whose inputs are all constant", {}, fold_constants},
    {"fold-sizes", "Turn shape arithmetic with a known result into a constant", {}, fold_known_values},
    {"eliminate-common-subexpressions", "Merge nodes that compute the same thing", {}, merge_equal_nodes},
    {"share-sizes", "Compute each list of sizes once for the whole model", {}, share_sizes},
  });
  // clang-format on
}

}  // namespace onnxkit
