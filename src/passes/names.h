#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// Replaces each name that the annotations cite.
void rename_annotated(std::vector<QuantizationAnnotation>& annotations,
                      const std::function<std::string(std::string_view)>& new_name);

/// Tells whether names are all different, several times quicker than a set of them would.
class NameCensus {
 public:
  explicit NameCensus(size_t expected_count) { hashes_.reserve(expected_count); }

  void add(std::string_view name) {
    hashes_.push_back(ankerl::unordered_dense::hash<std::string_view>()(name));
  }
  /// False if a name was added twice, and very rarely otherwise.
  bool is_free_of_repeats() const;

 private:
  std::vector<uint64_t> hashes_;
};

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
