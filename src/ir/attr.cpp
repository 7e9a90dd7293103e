#include "onnxkit/ir/attr.h"

#include <array>

#include "onnxkit/ir/graph.h"
#include "onnxkit/support/error.h"
#include "support/ownership.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

using detail::Ownership;

void require_tensors(std::string_view name, Span<Ref<Tensor>> tensors, bool sparse) {
  for (const Ref<Tensor>& tensor : tensors) {
    if (!tensor || (tensor->sparse() != nullptr) != sparse) {
      throw ArgumentError(
          strformat("attribute {} needs {} tensors", quote(name), sparse ? "sparse" : "dense"));
    }
  }
}

}  // namespace

std::string_view to_string(AttrType type) noexcept {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"undefined", "float", "int", "string", "tensor", "graph", "floats", "ints", "strings",
       "tensors", "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos"});
  const auto number = static_cast<size_t>(type);
  return number < kNames.size() ? kNames[number] : "unknown";
}

Attr::Attr(std::string_view name, AttrType type, Content value)
    : type_(type), name_(name), value_(std::move(value)) {}

Attr::~Attr() = default;

Ref<Attr> Attr::make(std::string_view name, AttrType type, Content value) {
  auto* attr = new Attr(name, type, std::move(value));
  if (attr->graphs().empty()) return attr;

  // It points at its graphs and nodes point at it, so it has to be in their group.
  Ownership::join(*attr, Ownership::group(*attr->graphs().front()));
  for (const Graph* graph : attr->graphs()) Ownership::link(*attr, *graph);
  return attr;
}

Ref<Attr> Attr::of_float(std::string_view name, double value) {
  return make(name, AttrType::kFloat, value);
}

Ref<Attr> Attr::of_int(std::string_view name, int64_t value) {
  return make(name, AttrType::kInt, value);
}

Ref<Attr> Attr::of_string(std::string_view name, std::string value) {
  return make(name, AttrType::kString, std::move(value));
}

Ref<Attr> Attr::of_tensor(std::string_view name, Ref<Tensor> value) {
  if (!value) throw ArgumentError(strformat("attribute {} needs a tensor", quote(name)));
  const AttrType type = value->sparse() ? AttrType::kSparseTensor : AttrType::kTensor;
  return make(name, type, std::move(value));
}

Ref<Attr> Attr::of_graph(std::string_view name, Graph& value) {
  return make(name, AttrType::kGraph, &value);
}

Ref<Attr> Attr::of_type(std::string_view name, TypeAndShape value) {
  return make(name, AttrType::kTypeProto, std::move(value));
}

Ref<Attr> Attr::of_floats(std::string_view name, std::vector<double> values) {
  return make(name, AttrType::kFloats, std::move(values));
}

Ref<Attr> Attr::of_ints(std::string_view name, std::vector<int64_t> values) {
  return make(name, AttrType::kInts, std::move(values));
}

Ref<Attr> Attr::of_strings(std::string_view name, std::vector<std::string> values) {
  return make(name, AttrType::kStrings, std::move(values));
}

Ref<Attr> Attr::of_tensors(std::string_view name, std::vector<Ref<Tensor>> values) {
  require_tensors(name, values, false);
  return make(name, AttrType::kTensors, std::move(values));
}

Ref<Attr> Attr::of_sparse_tensors(std::string_view name, std::vector<Ref<Tensor>> values) {
  require_tensors(name, values, true);
  return make(name, AttrType::kSparseTensors, std::move(values));
}

Ref<Attr> Attr::of_graphs(std::string_view name, Span<Graph*> values) {
  for (const Graph* graph : values) {
    if (!graph) throw ArgumentError(strformat("attribute {} lists a null graph", quote(name)));
  }
  return make(name, AttrType::kGraphs, std::vector<Graph*>(values.begin(), values.end()));
}

Ref<Attr> Attr::of_types(std::string_view name, std::vector<TypeAndShape> values) {
  return make(name, AttrType::kTypeProtos, std::move(values));
}

Ref<Attr> Attr::reference(std::string_view name, std::string_view target, AttrType type) {
  if (target.empty()) {
    throw ArgumentError(strformat("attribute {} refers to an empty name", quote(name)));
  }
  return make(name, type, detail::Name(target));
}

Ref<Attr> Attr::declaration(std::string_view name, AttrType type) { return make(name, type, {}); }

Ref<Attr> Attr::renamed(std::string_view name) const {
  Ref<Attr> copy = make(name, type_, value_);
  copy->copy_annotations_from(*this);
  return copy;
}

std::string_view Attr::reference_target() const noexcept {
  const auto* target = std::get_if<detail::Name>(&value_);
  return target ? target->view() : std::string_view();
}

template <typename T>
const T& Attr::get(AttrType wanted) const {
  if (const T* value = std::get_if<T>(&value_)) return *value;
  std::string actual = has_value() ? strformat("is of type {}", to_string(type_)) : "has no value";
  if (is_reference()) actual = strformat("is a reference to {}", quote(reference_target()));
  throw ArgumentError(strformat("attribute {} cannot be read as {}: it {}", quote(name()),
                                to_string(wanted), actual));
}

double Attr::as_float() const { return get<double>(AttrType::kFloat); }
int64_t Attr::as_int() const { return get<int64_t>(AttrType::kInt); }
const std::string& Attr::as_string() const { return get<std::string>(AttrType::kString); }
Tensor& Attr::as_tensor() const { return *get<Ref<Tensor>>(AttrType::kTensor); }
Graph& Attr::as_graph() const { return *get<Graph*>(AttrType::kGraph); }
const TypeAndShape& Attr::as_type() const { return get<TypeAndShape>(AttrType::kTypeProto); }

const std::vector<double>& Attr::as_floats() const {
  return get<std::vector<double>>(AttrType::kFloats);
}

const std::vector<int64_t>& Attr::as_ints() const {
  return get<std::vector<int64_t>>(AttrType::kInts);
}

const std::vector<std::string>& Attr::as_strings() const {
  return get<std::vector<std::string>>(AttrType::kStrings);
}

const std::vector<Ref<Tensor>>& Attr::as_tensors() const {
  return get<std::vector<Ref<Tensor>>>(AttrType::kTensors);
}

const std::vector<Graph*>& Attr::as_graphs() const {
  return get<std::vector<Graph*>>(AttrType::kGraphs);
}

const std::vector<TypeAndShape>& Attr::as_types() const {
  return get<std::vector<TypeAndShape>>(AttrType::kTypeProtos);
}

std::span<Graph* const> Attr::graphs() const noexcept {
  if (const auto* one = std::get_if<Graph*>(&value_)) return {one, 1};
  if (const auto* many = std::get_if<std::vector<Graph*>>(&value_)) return *many;
  return {};
}

std::span<const Ref<Tensor>> Attr::tensors() const noexcept {
  if (const auto* one = std::get_if<Ref<Tensor>>(&value_)) return {one, 1};
  if (const auto* many = std::get_if<std::vector<Ref<Tensor>>>(&value_)) return *many;
  return {};
}

}  // namespace onnxkit
