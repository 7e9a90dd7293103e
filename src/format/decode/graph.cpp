#include "format/decode/decode.h"
#include "format/decode/graph_builder.h"
#include "format/fields.h"
#include "support/strings.h"

namespace onnxkit::decoding {

Ref<Graph> read_graph(std::string_view bytes, DecodeContext& context, Scope* outer) {
  namespace f = field::graph;
  Ref<Graph> graph = Graph::create();
  GraphBuilder builder(*graph, context, outer);
  std::vector<std::string_view> nodes;
  std::vector<std::string_view> outputs;
  std::vector<std::string_view> value_info;
  std::vector<Ref<Tensor>> initializers;

  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kNode):
        nodes.push_back(in.bytes());
        break;
      case bytes_key(f::kName):
        graph->set_name(in.bytes());
        break;
      case bytes_key(f::kInitializer):
        initializers.push_back(read_tensor(in.bytes(), context));
        break;
      case bytes_key(f::kSparseInitializer):
        initializers.push_back(read_sparse_tensor(in.bytes(), context));
        break;
      case bytes_key(f::kInput):
        read_value_info(in.bytes(), builder.add_input(value_info_name(in.bytes())));
        break;
      case bytes_key(f::kOutput):
        outputs.push_back(in.bytes());
        break;
      case bytes_key(f::kValueInfo):
        value_info.push_back(in.bytes());
        break;
      case bytes_key(f::kQuantizationAnnotation):
        graph->quantization_annotations().push_back(read_quantization_annotation(in.bytes()));
        break;
      default:
        read_annotation(in, f::kDocString, f::kMetadataProps, *graph);
    }
    context.passed(in.raw().size());
  }
  graph->set_residue(in.take_residue());

  builder.add_initializers(initializers, nodes.size());
  builder.add_nodes(nodes);
  for (size_t i = 0; i < outputs.size(); ++i) {
    builder.declare(builder.add_output(value_info_name(outputs[i])), outputs[i], Listing::kOutput,
                    i + 1);
  }
  builder.add_value_info(value_info);
  return graph;
}

Ref<Function> read_function(std::string_view bytes, DecodeContext& context) {
  namespace f = field::function;
  const Ref<Graph> body = Graph::create();
  GraphBuilder builder(*body, context, nullptr);
  std::string_view name;
  std::string_view domain;
  std::string_view overload;
  std::vector<std::string_view> nodes;
  std::vector<std::string_view> outputs;
  std::vector<std::string_view> value_info;
  std::vector<Ref<Attr>> attrs;

  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kName):
        name = in.bytes();
        break;
      case bytes_key(f::kDomain):
        domain = in.bytes();
        break;
      case bytes_key(f::kOverload):
        overload = in.bytes();
        break;
      case bytes_key(f::kInput):
        builder.add_input(in.bytes());
        break;
      case bytes_key(f::kOutput):
        outputs.push_back(in.bytes());
        break;
      case bytes_key(f::kAttribute):
        attrs.push_back(Attr::declaration(in.bytes()));
        break;
      case bytes_key(f::kAttributeProto):
        attrs.push_back(read_attr(in.bytes(), context, nullptr));
        break;
      case bytes_key(f::kNode):
        nodes.push_back(in.bytes());
        break;
      case bytes_key(f::kValueInfo):
        value_info.push_back(in.bytes());
        break;
      case bytes_key(f::kOpsetImport):
        body->opset_imports().push_back(read_opset_import(in.bytes()));
        break;
      default:
        read_annotation(in, f::kDocString, f::kMetadataProps, *body);
    }
    context.passed(in.raw().size());
  }
  body->set_residue(in.take_residue());

  Ref<Function> function = Function::create({domain, name, overload}, body);
  function->attrs() = std::move(attrs);
  try {
    builder.add_nodes(nodes);
    for (const std::string_view output : outputs) builder.add_output(output);
    builder.add_value_info(value_info);
  } catch (const Error&) {
    rethrow_with_context("function " + quote(to_string(function->id())));
  }
  return function;
}

Ref<Node> read_lone_node(std::string_view bytes, DecodeContext& context) {
  const Ref<Graph> scaffold = Graph::create();
  GraphBuilder(*scaffold, context, nullptr).add_nodes({bytes});
  Ref<Node> node = scaffold->first_node();
  scaffold->remove(*node);
  return node;
}

}  // namespace onnxkit::decoding
