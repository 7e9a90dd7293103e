#include "passes/rewiring.h"

#include "ir/scopes.h"

namespace onnxkit {
namespace {

// The first version in which Identity takes sequences and optionals.
constexpr int64_t kFullIdentityOpset = 16;

// Without a bound, merging many values into one would take quadratic time.
constexpr size_t kMostAbsorbedKeys = 64;

bool is_declared(const Type* type) { return type && type->kind() != TypeKind::kUnknown; }

// Null if `other` adds nothing, or conflicts. Shapes are shared, so this makes a new one.
Ref<Shape> refined(const Shape& shape, const Shape& other) {
  if (shape.rank() != other.rank()) return nullptr;
  Ref<Shape> result;
  for (size_t axis = 0; axis < shape.rank(); ++axis) {
    const Dim& own = shape.dims()[axis];
    const Dim& offered = other.dims()[axis];
    if (own.is_static()) {
      if (offered.is_static() && offered.number() != own.number()) return nullptr;
    } else if (offered.is_static() || (own.is_unknown() && !offered.is_unknown())) {
      if (!result) result = shape.clone();
      result->set_dim(axis, offered);
    }
  }
  return result;
}

void add_missing_notes(Annotated& to, const Annotated& from) {
  if (!from.has_annotations()) return;
  if (!to.doc_string()) to.set_doc_string(from.doc_string());
  add_missing_metadata(to, from);
}

}  // namespace

void Rewirer::replace(Value& from, Value& to) {
  constexpr size_t kFewOutputs = 16;
  Graph* graph = from.is_graph_output() ? from.graph() : nullptr;
  if (graph && graph->outputs().size() > kFewOutputs) {
    if (indexed_.insert(graph).second) {
      for (size_t i = 0; i < graph->outputs().size(); ++i) {
        positions_[graph->outputs()[i]].push_back(i);
      }
    }
    const std::vector<size_t> positions = std::move(positions_[&from]);
    positions_.erase(&from);
    for (const size_t position : positions) {
      graph->set_output(position, to);
      positions_[&to].push_back(position);
    }
  }
  from.replace_all_uses_with(to, true);
}

void inherit(Value& heir, const Value& original) {
  if (original.has_name()) heir.set_name(original.name());
  if (is_declared(original.type())) {
    heir.set_type(original.type());
    heir.set_shape(original.shape());
  } else if (original.shape()) {
    heir.set_shape(original.shape());
  }
  if (!original.has_annotations()) return;
  const Ref<Value> own = Value::create();
  own->copy_annotations_from(heir);
  heir.copy_annotations_from(original);
  add_missing_notes(heir, *own);
}

void refine_declaration(Value& kept, const Value& other) {
  if (is_declared(other.type())) {
    const bool lacks_dtype = is_declared(kept.type()) && kept.dtype() == DataType::kUndefined &&
                             kept.type()->kind() == other.type()->kind();
    if (!is_declared(kept.type()) || lacks_dtype) {
      kept.set_type(other.type());
    } else if (!(*kept.type() == *other.type())) {
      return;
    }
  }
  if (!other.shape()) return;
  if (!kept.shape()) {
    kept.set_shape(other.shape());
  } else if (Ref<Shape> shape = refined(*kept.shape(), *other.shape())) {
    kept.set_shape(std::move(shape));
  }
}

void absorb(Value& kept, const Value& dropped) {
  if (!kept.producer() || kept.is_graph_output()) return;
  if (defining_graph(kept) == defining_graph(dropped)) {
    refine_declaration(kept, dropped);
  } else if (!kept.type()) {
    // A shape that is declared in a branch may hold only when that branch is taken.
    kept.set_type(dropped.type());
  }
  if (kept.metadata_props().size() < kMostAbsorbedKeys) add_missing_notes(kept, dropped);
}

void add_missing_metadata(Annotated& to, const Annotated& from) {
  if (from.metadata_props().empty()) return;
  HashSet<std::string> own_keys;
  for (const Metadata::Entry& entry : to.metadata_props()) own_keys.insert(entry.key);
  for (const Metadata::Entry& entry : from.metadata_props()) {
    if (!own_keys.contains(entry.key)) to.mutable_metadata_props().append(entry);
  }
}

void declare_as(Value& value, const Tensor& tensor) {
  value.set_type(tensor.sparse() ? Type::sparse_tensor(tensor.dtype())
                                 : Type::tensor(tensor.dtype()));
  value.set_shape(Shape::from_sizes(tensor.dims()));
}

bool identity_accepts(const Type* type, int64_t opset) {
  if (!is_declared(type) || type->kind() == TypeKind::kTensor) return true;
  const Type* element = type->element();
  if (type->kind() == TypeKind::kOptional) {
    return opset >= kFullIdentityOpset && identity_accepts(element, opset);
  }
  return type->kind() == TypeKind::kSequence && opset >= 14 &&
         (!element || element->kind() == TypeKind::kTensor);
}

int64_t import_standard_domain(Graph& root, const Model& model) {
  if (const auto version = root.opset_version()) return *version;
  std::optional<int64_t> version = model.graph().opset_version();
  for (size_t i = 0; !version && i < model.functions.size(); ++i) {
    version = model.functions[i]->body().opset_version();
  }
  // Before IR version 3 there are no imports, and every model is at version 1.
  if (model.ir_version < 3 && !version) return 1;
  root.set_opset_version("", version.value_or(kFullIdentityOpset));
  return version.value_or(kFullIdentityOpset);
}

}  // namespace onnxkit
