#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "onnxkit/passes/common.h"
#include "passes/graph_tree.h"

// Edges are pointers, but a file has only names. A subgraph may hide an outer name with an input or
// an initializer, and may define a name that the outer graph defines later. So redirecting a read,
// or moving or renaming a value, can change what a name means:
//
//   y = Identity(x)                     Loop(body(x) {
//   Loop(body(x) { Add(x, y) })    ->     Add(x, x) })    // Two values, one name.
//
// Passes edit the edges freely, and these functions mend the names afterwards.

namespace onnxkit {

/// Renames each value of a subgraph that has the name of a value of an enclosing graph, wherever in
/// that graph it is defined. The root graph's names stay.
void separate_names(const GraphTree& tree);

/// The same, and also names the unnamed and renames duplicates within a graph. Returns how many
/// values were renamed.
size_t fix_value_names(const GraphTree& tree, const FixNamesOptions& options);

/// Value names that nothing in a tree has. The tree is walked only when the first is asked for.
class FreshNames {
 public:
  explicit FreshNames(const GraphTree& tree) : tree_(tree) {}

  std::string generate(std::string_view base);

 private:
  const GraphTree& tree_;
  std::optional<UniqueNames> names_;
};

}  // namespace onnxkit
