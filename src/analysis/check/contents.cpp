// One walk over the model, for all the rules that look at one object at a time.

#include <algorithm>

#include "analysis/check/encoding.h"
#include "analysis/check/operators.h"
#include "analysis/check/parts.h"
#include "analysis/check/tensors.h"
#include "format/attr_fields.h"
#include "format/wire_reader.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit::checking {
namespace {

// What the type of an input or output of the model lacks; empty if nothing.
std::string_view missing_from_interface(const Value& value) {
  const Type* type = value.type();
  switch (type ? type->kind() : TypeKind::kUnknown) {
    case TypeKind::kTensor:
    case TypeKind::kSparseTensor:
      if (type->dtype() == DataType::kUndefined) return "element type";
      return value.shape() ? "" : "shape, not even a rank";
    case TypeKind::kMap:
      if (type->key_type() == DataType::kUndefined) return "key type";
      [[fallthrough]];
    case TypeKind::kSequence:
    case TypeKind::kOptional:
      return type->element() ? "" : "type for its items";
    case TypeKind::kOpaque:
      return type->opaque_name().empty() ? "name for its opaque type" : "";
    case TypeKind::kUnknown:
      break;
  }
  return "type";
}

// What is wrong with the form of an attribute that must have a value or refer to one; empty if
// nothing. Loading keeps values that are out of place among the unknown fields.
std::string_view malformation(const Attr& attr, int64_t ir_version) {
  if (attr.name().empty()) return "has no name";
  const bool omits_type = attr.presence().was_decoded() && !attr.presence().has(field::attr::kType);
  if (attr.type() == AttrType::kUndefined && !attr.is_reference()) return "has no type";
  if (omits_type && ir_version >= 2) return "does not state its type";
  for (WireReader in(attr.unknown_fields()); in.next();) {
    if (std::ranges::count(kAttrValueFields, in.field()) == 0) continue;
    return attr.is_reference() ? "has both a reference and a value"
                               : "holds a value that is not of its type";
  }
  return attr.has_value() || attr.is_reference() ? "" : "has no value";
}

class ContentCheck {
 public:
  ContentCheck(Reporter& reporter, const CheckOptions& options)
      : reporter_(reporter),
        model_(reporter.model()),
        operators_(reporter),
        tensors_(reporter, options.external_data) {}

  void run() {
    check_interface(model_.graph().inputs(), "input");
    check_interface(model_.graph().outputs(), "output");
    operators_.enter(model_.graph());
    check_named_graph(model_.graph(), 0);
    for (const TrainingInfo& step : model_.training_info) {
      if (step.initialization) check_graph(*step.initialization, 0);
      if (step.algorithm) check_graph(*step.algorithm, 0);
    }
    for (const Ref<Function>& function : model_.functions) check_function(*function);
  }

 private:
  using AttrIndex = HashMap<std::string_view, const Attr*>;

  void check_interface(std::span<Value* const> values, std::string_view role) {
    for (const Value* value : values) {
      const std::string_view missing = missing_from_interface(*value);
      if (missing.empty()) continue;
      reporter_.add(rule::kInterfaceType, model_.graph(),
                    strformat("{} {} declares no {}", role, quote(value->name()), missing));
    }
  }

  void check_function(const Function& function) {
    const Graph& body = function.body();
    operators_.enter(body);
    function_attrs_.emplace();
    for (const Ref<Attr>& attr : function.attrs()) {
      function_attrs_->emplace(attr->name(), attr.get());
    }
    for (const Ref<Attr>& attr : function.attrs()) {
      if (attr->is_reference()) {
        reporter_.add(rule::kFunctionDefinition, body,
                      strformat("the default of attribute {} is a reference", quote(attr->name())));
      } else if (attr->has_value() || attr->presence().was_decoded()) {  // Not just a name.
        check_attr(body, *attr, 0);
      }
    }
    check_graph(body, 0);
  }

  void check_named_graph(const Graph& graph, size_t depth) {
    if (graph.name().empty()) reporter_.add(rule::kGraphName, graph, "the graph has no name");
    check_graph(graph, depth);
  }

  void check_graph(const Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    check_encoding(reporter_, graph);
    for (const Value* value : graph.inputs()) {
      if (!value->is_initializer()) check_value(graph, *value);
    }
    for (const Value* value : graph.initializers()) {
      check_encoding(reporter_, graph, *value);
      if (!value->const_value()) continue;
      tensors_.check(graph, *value->const_value(),
                     [value] { return "initializer " + quote(value->name()); });
    }
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      check_node(*node, depth);
    }
  }

  void check_node(const Node& node, size_t depth) {
    check_encoding(reporter_, node);
    if (node.inputs().empty() && node.outputs().empty()) {
      reporter_.add(rule::kEmptyNode, node,
                    strformat("{} has no inputs and no outputs", describe(node)));
    }
    operators_.check(node);
    for (const Attr* attr : node.attrs()) check_attr(node, *attr, depth);
    for (const Value* value : node.outputs()) check_value(node, *value);
  }

  void check_value(const Site& site, const Value& value) {
    check_encoding(reporter_, site, value);
    if (!value.type()) return;
    for (const DataType dtype : {value.type()->key_type(), value.dtype()}) {
      if (dtype == DataType::kUndefined) continue;
      const std::string fault = element_type_fault(dtype, model_.ir_version);
      if (fault.empty()) continue;
      reporter_.add(rule::kElementType, site, strformat("{} has {}", describe(value), fault));
    }
  }

  void check_attr(const Site& site, const Attr& attr, size_t depth) {
    const auto subject = [&] {
      const std::string name = "attribute " + quote(attr.name());
      return site.node ? strformat("{} of {}", name, describe(*site.node)) : name;
    };
    const auto report = [&](const Rule& broken, std::string_view fault) {
      reporter_.add(broken, site, strformat("{} {}", subject(), fault));
      if (site.node) reporter_.mark_misfit(*site.node);
    };
    if (const std::string_view fault = malformation(attr, model_.ir_version); !fault.empty()) {
      report(rule::kMalformedAttribute, fault);
    }
    if (attr.is_reference() && function_attrs_) {
      const std::string fault = reference_fault(attr);
      if (!fault.empty()) report(rule::kAttributeReference, fault);
    }
    for (const Ref<Tensor>& tensor : attr.tensors()) tensors_.check(site, *tensor, subject);
    for (const Graph* graph : attr.graphs()) check_named_graph(*graph, depth + 1);
  }

  std::string reference_fault(const Attr& attr) const {
    const auto target = function_attrs_->find(attr.reference_target());
    if (target == function_attrs_->end()) {
      return strformat("refers to {}, which the function does not declare",
                       quote(attr.reference_target()));
    }
    const AttrType type = target->second->type();
    if (!target->second->has_value() || attr.type() == type ||
        attr.type() == AttrType::kUndefined) {
      return {};
    }
    return strformat("is of type {}, but refers to {}, whose default is of type {}",
                     to_string(attr.type()), quote(attr.reference_target()), to_string(type));
  }

  Reporter& reporter_;
  const Model& model_;
  OperatorCheck operators_;
  TensorCheck tensors_;
  std::optional<AttrIndex> function_attrs_;  // Nothing outside a function.
};

}  // namespace

void check_contents(Reporter& reporter, const CheckOptions& options) {
  ContentCheck(reporter, options).run();
}

}  // namespace onnxkit::checking
