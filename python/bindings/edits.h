#pragma once

#include <string>
#include <string_view>

#include "onnxkit/ir/graph.h"
#include "support/hash_map.h"

// Where an edit made from Python differs from the native one, because onnx_ir's does.

namespace onnxkit::python {

/// Node::set_input(), but a sharding specification of the old input is dropped, not handed on.
void replace_input(Node& node, size_t index, Value* value);

/// Gives what has no name one of the form `val_3` or `node_Add_3`, as it joins a graph.
class AutoNames {
 public:
  /// The graph's own, which is made on first use.
  static AutoNames& of(Graph& graph);

  /// Says that native code may have brought new names into any graph.
  static void invalidate_all() noexcept;

  /// Passes the names given since the last call on to the values' Python tensors. That runs Python
  /// code, so call it when the edit is complete.
  static void publish();

  void admit(Value& value);
  /// Its outputs too.
  void admit(Node& node);

 private:
  struct Series {
    void note(std::string_view name);
    std::string generate(std::string_view infix);

    std::string_view prefix;
    uint64_t next = 0;
    HashSet<std::string> taken;
  };

  Series values_{"val_"};
  Series nodes_{"node_"};
  uint64_t epoch_ = 0;
};

}  // namespace onnxkit::python
