#pragma once

#include <string_view>
#include <vector>

#include "format/decode/decode.h"

namespace onnxkit::decoding {

/// Turns names into edges. Call the methods in the order in which they are declared.
class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, DecodeContext& context, Scope* outer);
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;

  Value& add_input(std::string_view name);
  /// Also makes room for the nodes to come.
  void add_initializers(const std::vector<Ref<Tensor>>& tensors, size_t node_count);
  /// Takes encoded NodeProtos. All outputs are defined before any input is looked up, so the nodes
  /// need not be sorted.
  void add_nodes(const std::vector<std::string_view>& nodes);
  Value& add_output(std::string_view name);

  /// Applies an encoded ValueInfoProto, which is at `position` (from 1) of its list.
  void declare(Value& value, std::string_view bytes, Listing listing, size_t position);
  void add_value_info(const std::vector<std::string_view>& entries);

 private:
  struct Declaration {
    std::string encoded;
    uint64_t hash = 0;
  };

  const Declaration& declaration_of(const Value& value);
  void define(Value& value);
  Value& create_value(std::string_view name);
  Value* resolve(std::string_view name, const Node& reader);
  void create_node(std::string_view bytes);
  void complete_node(Node& node, std::string_view bytes);
  void add_attr(Node& node, std::string_view bytes);
  OpId intern(std::string_view domain, std::string_view type, std::string_view overload);

  Graph& graph_;
  DecodeContext& context_;
  Scope scope_;
  bool has_redefinitions_ = false;
  std::vector<std::string_view> output_names_;
  HashMap<std::string_view, OpId> standard_ops_;
  HashMap<const Value*, Declaration> declarations_;
};

}  // namespace onnxkit::decoding
