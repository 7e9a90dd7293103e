#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "onnxkit/ir/graph.h"

namespace onnxkit {

/// Hands out names that are not taken. It does not watch the graph: tell it of names from
/// elsewhere.
class UniqueNames {
 public:
  UniqueNames();
  ~UniqueNames();
  UniqueNames(const UniqueNames&) = delete;
  UniqueNames& operator=(const UniqueNames&) = delete;

  /// Takes the name of every value that the graph and its subgraphs define, read or cite.
  void reserve_value_names(Graph& graph);
  /// Takes the name of every node in the graph and its subgraphs.
  void reserve_node_names(const Graph& graph);

  /// Takes a name. False if it was taken already.
  bool reserve(std::string_view name);
  bool is_taken(std::string_view name) const;

  /// Takes and returns `base` if it is free, else the first free one of `base_1`, `base_2` and so
  /// on. Constant time on average, however often one base is asked for.
  std::string generate(std::string_view base);

 private:
  struct Table;
  std::unique_ptr<Table> table_;
};

}  // namespace onnxkit
