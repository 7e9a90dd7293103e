// A graph's identity and its lists of values. The list of nodes is in graph_nodes.cpp.

#include "onnxkit/ir/graph.h"

#include <algorithm>

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/ownership.h"
#include "support/strings.h"

namespace onnxkit {

using detail::Ownership;

Graph::Graph() : state_(std::make_unique<State>()) {}

Graph::~Graph() = default;

Ref<Graph> Graph::create() {
  auto* graph = new Graph;
  Ownership::join(*graph, nullptr);
  return graph;
}

Ref<Graph> Graph::create(std::string_view name) {
  Ref<Graph> graph = create();
  graph->set_name(name);
  return graph;
}

Node* Graph::parent() const noexcept {
  return state_->holders.empty() ? nullptr : state_->holders.front();
}

void Graph::require_listable(const Value* value, bool as_input) const {
  if (!value) throw ArgumentError(strformat("{} cannot list a null value", describe(*this)));
  if (value->owner_ && value->owner_ != this) {
    throw ArgumentError(strformat("{} belongs to {}; remove it there before adding it to {}",
                                  describe(*value), describe(*value->owner_), describe(*this)));
  }
  if (as_input && value->producer()) {
    throw ArgumentError(
        strformat("{} is produced by {}, so it cannot be an input or an initializer",
                  describe(*value), describe(*value->producer())));
  }
}

void Graph::list_input(Value& value) noexcept {
  value.owner_ = this;
  ++value.input_listings_;
}

void Graph::list_output(Value& value) noexcept {
  value.owner_ = this;
  ++value.output_listings_;
}

void Graph::unlist_input(Value& value) noexcept {
  --value.input_listings_;
  disown_if_unlisted(value);
}

void Graph::unlist_output(Value& value) noexcept {
  --value.output_listings_;
  disown_if_unlisted(value);
}

void Graph::disown_if_unlisted(Value& value) noexcept {
  if (!value.is_graph_input() && !value.is_graph_output() && !value.is_initializer()) {
    value.owner_ = nullptr;
  }
}

Value& Graph::add_input(std::string_view name, Ref<Type> type, Ref<Shape> shape) {
  Value& value = Value::create_beside(this);
  value.name_ = detail::Name(name);
  value.set_type(std::move(type));
  value.set_shape(std::move(shape));
  append_input(value);
  return value;
}

void Graph::append_input(Value& value) {
  require_listable(&value, true);
  Ownership::link(*this, value);
  inputs_.push_back(&value);
  list_input(value);
}

void Graph::set_inputs(Span<Value*> values) {
  for (const Value* value : values) require_listable(value, true);
  for (const Value* value : values) Ownership::link(*this, *value);
  const std::vector<Value*> old = std::exchange(inputs_, {values.begin(), values.end()});
  for (Value* value : inputs_) list_input(*value);
  for (Value* value : old) unlist_input(*value);
}

void Graph::append_output(Value& value) {
  require_listable(&value, false);
  Ownership::link(*this, value);
  outputs_.push_back(&value);
  list_output(value);
}

void Graph::set_output(size_t index, Value& value) {
  if (index >= outputs_.size()) {
    throw ArgumentError(strformat("{} has {} outputs, so there is no output {}", describe(*this),
                                  outputs_.size(), index));
  }
  require_listable(&value, false);
  Ownership::link(*this, value);
  list_output(value);
  unlist_output(*std::exchange(outputs_[index], &value));
}

void Graph::set_outputs(Span<Value*> values) {
  for (const Value* value : values) require_listable(value, false);
  for (const Value* value : values) Ownership::link(*this, *value);
  const std::vector<Value*> old = std::exchange(outputs_, {values.begin(), values.end()});
  for (Value* value : outputs_) list_output(*value);
  for (Value* value : old) unlist_output(*value);
}

size_t Graph::initializer_count() const noexcept { return state_->initializers_by_name.size(); }

std::vector<Value*> Graph::initializers() const {
  std::vector<Value*> values = state_->initializers;
  std::erase(values, nullptr);
  return values;
}

Value* Graph::find_initializer(std::string_view name) const noexcept {
  const auto found = state_->initializers_by_name.find(name);
  return found == state_->initializers_by_name.end() ? nullptr : found->second;
}

void Graph::require_initializer_name(const Value* value, std::string_view name) const {
  if (name.empty()) {
    throw ArgumentError(strformat("an initializer of {} needs a name", describe(*this)));
  }
  if (const Value* holder = find_initializer(name); holder && holder != value) {
    throw ArgumentError(
        strformat("{} has an initializer named {} already", describe(*this), quote(name)));
  }
}

Value& Graph::add_initializer(std::string_view name, Ref<Tensor> tensor) {
  if (!tensor) throw ArgumentError(strformat("initializer {} needs a tensor", quote(name)));
  require_initializer_name(nullptr, name);
  Value& value = Value::create_beside(this);
  value.set_type(tensor->sparse() ? Type::sparse_tensor(tensor->dtype())
                                  : Type::tensor(tensor->dtype()));
  value.set_shape(Shape::from_sizes(tensor->dims()));
  value.name_ = detail::Name(name);
  if (tensor->name() != value.name()) tensor->set_name(value.name());
  value.set_const_value(std::move(tensor));
  register_initializer(value);
  return value;
}

void Graph::register_initializer(Value& value) {
  require_listable(&value, true);
  require_initializer_name(&value, value.name());
  if (value.is_initializer()) return;
  Ownership::link(*this, value);
  value.index_ = static_cast<uint32_t>(state_->initializers.size());
  state_->initializers.push_back(&value);
  state_->initializers_by_name.emplace(value.name(), &value);
  value.is_initializer_ = true;
  value.owner_ = this;
}

void IrAccess::put_initializer(Graph& graph, Value& value) {
  Value* rival = graph.find_initializer(value.name());
  if (!rival || rival == &value) {
    graph.register_initializer(value);
    return;
  }
  graph.require_listable(&value, true);
  Ownership::link(graph, value);
  graph.state_->initializers_by_name.erase(value.name());
  graph.state_->initializers_by_name.emplace(value.name(), &value);
  graph.state_->initializers[rival->index_] = &value;
  value.index_ = rival->index_;
  value.is_initializer_ = true;
  value.owner_ = &graph;
  rival->is_initializer_ = false;
  Graph::disown_if_unlisted(*rival);
}

void Graph::rename_initializer(Value& value, detail::Name name) {
  state_->initializers_by_name.erase(value.name());
  value.name_ = std::move(name);
  state_->initializers_by_name.emplace(value.name(), &value);
}

void Graph::remove_initializer(Value& value) {
  if (!value.is_initializer() || value.owner_ != this) {
    throw ArgumentError(
        strformat("{} is not an initializer of {}", describe(value), describe(*this)));
  }
  std::vector<Value*>& ordered = state_->initializers;
  ordered[value.index_] = nullptr;
  state_->initializers_by_name.erase(value.name());
  value.is_initializer_ = false;
  disown_if_unlisted(value);

  if (ordered.size() > 2 * initializer_count()) {
    std::erase(ordered, nullptr);
    for (size_t i = 0; i < ordered.size(); ++i) ordered[i]->index_ = static_cast<uint32_t>(i);
  }
}

void Graph::erase_initializer(Value& value) {
  if (value.has_uses() || value.is_graph_input() || value.is_graph_output()) {
    throw ArgumentError(strformat("{} is in use, so it cannot be erased", describe(value)));
  }
  remove_initializer(value);
  free_if_unreferenced(value);
}

std::optional<int64_t> Graph::opset_version(std::string_view domain) const noexcept {
  // As in ONNX's own tools, the last import of a domain counts.
  for (auto entry = opset_imports_.rbegin(); entry != opset_imports_.rend(); ++entry) {
    if (canonical_domain(entry->domain) == canonical_domain(domain)) return entry->version;
  }
  return std::nullopt;
}

void Graph::set_opset_version(std::string_view domain, int64_t version) {
  if (!opset_version(domain)) opset_imports_.push_back({std::string(domain), version, {}});
  for (OpsetImport& entry : opset_imports_) {
    if (canonical_domain(entry.domain) == canonical_domain(domain)) entry.version = version;
  }
}

std::vector<QuantizationAnnotation>& Graph::quantization_annotations() noexcept {
  state_->annotation_index.reset();
  return quantization_annotations_;
}

void Graph::rename_in_annotations(std::string_view from, std::string_view to) {
  if (quantization_annotations_.empty()) return;
  std::unique_ptr<AnnotationIndex>& index = state_->annotation_index;
  if (!index) index = std::make_unique<AnnotationIndex>(quantization_annotations_);
  index->rename(quantization_annotations_, from, to);
}

size_t Graph::drop_unmatched_value_info() {
  return std::erase_if(state_->strays,
                       [](const StrayValueInfo& stray) { return !stray.rival_hash; });
}

std::string describe(const Graph& graph) {
  return graph.name().empty() ? "an unnamed graph" : "graph " + quote(graph.name());
}

}  // namespace onnxkit
