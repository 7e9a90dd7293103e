// y = f(x) "doc" {key: value}   ->   y = f(x)
//
// Doc strings and metadata have no part in the result. Exporters put stack traces and the paths of
// source files there.

#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "support/nesting.h"

namespace onnxkit {
namespace {

bool has_notes(const Annotated& object) {
  return object.doc_string() || !object.metadata_props().empty();
}

class Clearer {
 public:
  explicit Clearer(bool nodes_and_graphs_only) : is_thorough_(!nodes_and_graphs_only) {}

  size_t count() const { return count_; }

  void clear(Annotated& object) {
    if (!has_notes(object)) return;
    object.set_doc_string(std::nullopt);
    object.mutable_metadata_props().clear();
    ++count_;
  }

  void clear_graph(Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    clear(graph);
    if (is_thorough_) clear_listed_values(graph);
    for (Node* node = graph.first_node(); node; node = node->next()) {
      clear(*node);
      for_each_subgraph(*node, [&](Graph& inner) { clear_graph(inner, depth + 1); });
      if (!is_thorough_) continue;
      for (Value* value : node->outputs()) clear(*value);
      for (const Attr* attr : node->attrs()) {
        if (const Ref<Attr> copy = cleared(*attr)) node->set_attr(copy);
      }
    }
  }

  // Attributes and tensors are shared with clones, so they are replaced. Null if there is no need.
  Ref<Attr> cleared(const Attr& attr) {
    Ref<Attr> copy;
    std::vector<Ref<Tensor>> tensors;
    for (size_t i = 0; i < attr.tensors().size(); ++i) {
      if (!has_notes(*attr.tensors()[i])) continue;
      if (tensors.empty()) tensors.assign(attr.tensors().begin(), attr.tensors().end());
      tensors[i] = cleared(*tensors[i]);
    }
    if (!tensors.empty()) {
      copy = with_tensors(attr, std::move(tensors));
      copy->copy_annotations_from(attr);
    } else if (has_notes(attr)) {
      copy = attr.renamed(attr.name());
    }
    if (copy) clear(*copy);
    return copy;
  }

 private:
  static Ref<Attr> with_tensors(const Attr& attr, std::vector<Ref<Tensor>> tensors) {
    if (attr.type() == AttrType::kTensors) return Attr::of_tensors(attr.name(), std::move(tensors));
    if (attr.type() == AttrType::kSparseTensors) {
      return Attr::of_sparse_tensors(attr.name(), std::move(tensors));
    }
    return Attr::of_tensor(attr.name(), tensors.front());
  }

  Ref<Tensor> cleared(const Tensor& tensor) {
    Ref<Tensor> copy = tensor.clone();
    clear(*copy);
    return copy;
  }

  void clear_listed_values(const Graph& graph) {
    for (Value* value : graph.inputs()) clear(*value);
    for (Value* value : graph.outputs()) clear(*value);
    for (Value* value : graph.initializers()) {
      clear(*value);
      const Tensor* tensor = value->const_value();
      if (tensor && has_notes(*tensor)) value->set_const_value(cleared(*tensor));
    }
  }

  bool is_thorough_;
  size_t count_ = 0;
};

}  // namespace

size_t ClearMetadataPass::apply(Model& model) {
  Clearer clearer(options_.nodes_and_graphs_only);
  for_each_root_graph(model, [&](Graph& root) { clearer.clear_graph(root, 0); });
  if (options_.nodes_and_graphs_only) return clearer.count();

  for (const Ref<Function>& function : model.functions) {
    for (Ref<Attr>& attr : function->attrs()) {
      if (Ref<Attr> copy = clearer.cleared(*attr)) attr = std::move(copy);
    }
  }
  if (!model.doc_string()) return clearer.count();
  model.set_doc_string(std::nullopt);
  return clearer.count() + 1;
}

}  // namespace onnxkit
