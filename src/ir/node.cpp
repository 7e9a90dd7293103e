#include "onnxkit/ir/node.h"

#include <algorithm>

#include "ir/access.h"
#include "onnxkit/support/error.h"
#include "support/ownership.h"
#include "support/slab_pool.h"
#include "support/strings.h"

namespace onnxkit {

using detail::InputSlot;
using detail::Ownership;

namespace {

// Never destroyed, since a static Ref may outlast it.
SlabPool& node_pool() {
  static auto* const pool = new SlabPool(sizeof(Node));
  return *pool;
}

const Value* first_present(Span<Value*> values) {
  const auto found = std::find_if(values.begin(), values.end(), [](Value* value) { return value; });
  return found == values.end() ? nullptr : *found;
}

void require_adoptable(Span<Value*> outputs) {
  HashSet<const Value*> seen;
  for (const Value* value : outputs) {
    if (!value) throw ArgumentError("an output of a node cannot be null; name it \"\" to omit it");
    if (value->producer()) {
      throw ArgumentError(strformat("{} is an output of {} already", describe(*value),
                                    describe(*value->producer())));
    }
    if (value->is_graph_input() || value->is_initializer()) {
      throw ArgumentError(
          strformat("{} is an input or an initializer of {}, so no node can produce it",
                    describe(*value), describe(*value->graph())));
    }
    if (outputs.size() > 1 && !seen.insert(value).second) {
      throw ArgumentError(strformat("{} is listed twice as an output", describe(*value)));
    }
  }
}

void require_countable(size_t count) {
  if (count > UINT32_MAX / 2) throw LimitError(strformat("a node cannot have {} edges", count));
}

}  // namespace

Use UseRange::Iterator::operator*() const noexcept {
  return {slot_->node, static_cast<size_t>(slot_ - slot_->node->inputs_.get())};
}

void* Node::operator new(size_t /*size*/) { return node_pool().allocate(); }

void Node::operator delete(void* node) noexcept { node_pool().free(node); }

Node::~Node() {
  for (const Attr* attr : attrs()) Ownership::unpin(*attr);
}

Node& Node::create_beside(const Object* neighbour, OpId op) {
  auto* node = new Node(op);
  Ownership::join(*node, neighbour ? Ownership::group(*neighbour) : nullptr);
  return *node;
}

Ref<Node> Node::create(OpId op, Span<Value*> inputs, size_t output_count) {
  Ref<Node> node = &create_beside(first_present(inputs), op);
  node->connect(inputs, output_count);
  return node;
}

Ref<Node> Node::create_with_outputs(OpId op, Span<Value*> inputs, Span<Value*> outputs) {
  require_adoptable(outputs);
  Ref<Node> node = create(op, inputs, 0);
  for (Value* value : outputs) node->adopt_output(*value);
  return node;
}

void Node::connect(Span<Value*> inputs, size_t output_count) {
  resize_outputs(output_count);
  resize_inputs(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) set_input(i, inputs[i]);
}

void Node::set_input(size_t index, Value* value) {
  if (index >= input_count_) {
    throw ArgumentError(strformat("{} has {} inputs, so there is no input {}", describe(*this),
                                  input_count_, index));
  }
  if (value) Ownership::link(*this, *value);
  InputSlot& slot = inputs_[index];
  Value* old = slot.value;
  if (old) old->remove_use(slot);
  if (value) value->add_use(slot);

  if (device_configurations_ && old && !is_connected_to(old->name())) {
    if (value && !value->name().empty()) {
      rename_in_sharding(old->name(), value->name());
    } else {
      drop_from_sharding(old->name());
    }
  }
}

void Node::resize_inputs(size_t count) {
  if (count <= input_count_) {
    for (size_t i = count; i < input_count_; ++i) set_input(i, nullptr);
    input_count_ = static_cast<uint32_t>(count);
    return;
  }
  require_countable(count);
  auto grown = std::make_unique<InputSlot[]>(count);
  for (size_t i = 0; i < count; ++i) grown[i].node = this;
  // Each slot takes the place of the old one in its value's list, so the order of uses is kept.
  for (size_t i = 0; i < input_count_; ++i) {
    InputSlot& from = inputs_[i];
    if (!from.value) continue;
    InputSlot& to = grown[i] = from;
    InputSlot*& first = from.value->first_use_;
    (&from == first ? first : to.previous->next) = &to;
    (to.next ? to.next : first)->previous = &to;
  }
  inputs_ = std::move(grown);
  input_count_ = static_cast<uint32_t>(count);
}

void Node::adopt_output(Value& value) {
  Ownership::link(*this, value);
  outputs_.push_back(&value);
  value.producer_ = this;
  value.index_ = static_cast<uint32_t>(outputs().size() - 1);
}

void Node::resize_outputs(size_t count) {
  require_countable(count);
  for (size_t i = count; i < outputs().size(); ++i) {
    if (output(i)->has_uses() || output(i)->is_graph_output()) {
      throw ArgumentError(
          strformat("{} is in use, so {} cannot drop it", describe(*output(i)), describe(*this)));
    }
  }
  while (outputs().size() > count) {
    Value& dropped = *outputs().back();
    outputs_.erase(outputs().size() - 1);
    dropped.producer_ = nullptr;
    if (device_configurations_ && !is_connected_to(dropped.name())) {
      drop_from_sharding(dropped.name());
    }
  }
  outputs_.reserve(count);
  while (outputs().size() < count) adopt_output(Value::create_beside(this));
}

Attr* Node::find_attr(std::string_view name) const noexcept {
  for (Attr* attr : attrs()) {
    if (attr->name() == name) return attr;
  }
  return nullptr;
}

void Node::hold(Attr& attr) {
  if (Ownership::group(attr)) Ownership::link(*this, attr);
  for (Graph* graph : attr.graphs()) graph->state_->holders.push_back(this);
  if (graph_ && !attr.graphs().empty()) graph_->state_->may_have_subgraphs = true;
  Ownership::pin(attr);
}

void Node::let_go(Attr& attr) noexcept {
  for (Graph* graph : attr.graphs()) {
    std::vector<Node*>& holders = graph->state_->holders;
    holders.erase(std::find(holders.begin(), holders.end(), this));
  }
  Ownership::unpin(attr);
}

void Node::append_attr(Attr& attr) {
  attrs_.reserve(attrs().size() + 1);
  hold(attr);
  attrs_.push_back(&attr);
}

void Node::set_attr(const Ref<Attr>& attr) {
  if (!attr) throw ArgumentError("an attribute cannot be null");
  for (Attr*& held : attrs_.items()) {
    if (held->name() == attr->name()) {
      hold(*attr);
      let_go(*std::exchange(held, attr.get()));
      return;
    }
  }
  append_attr(*attr);
}

bool Node::remove_attr(std::string_view name) {
  for (size_t i = 0; i < attrs().size(); ++i) {
    Attr& attr = *attrs()[i];
    if (attr.name() == name) {
      attrs_.erase(i);
      let_go(attr);
      return true;
    }
  }
  return false;
}

bool Node::has_subgraphs() const noexcept {
  return std::any_of(attrs().begin(), attrs().end(),
                     [](const Attr* attr) { return !attr->graphs().empty(); });
}

std::span<const NodeDeviceConfiguration> Node::device_configurations() const noexcept {
  if (!device_configurations_) return {};
  return *device_configurations_;
}

void Node::set_device_configurations(std::vector<NodeDeviceConfiguration> configurations) {
  device_configurations_ =
      configurations.empty()
          ? nullptr
          : std::make_unique<std::vector<NodeDeviceConfiguration>>(std::move(configurations));
}

bool Node::is_connected_to(std::string_view value_name) const noexcept {
  const auto named = [&](const Value* value) { return value && value->name() == value_name; };
  return std::any_of(inputs().begin(), inputs().end(), named) ||
         std::any_of(outputs().begin(), outputs().end(), named);
}

void Node::rename_in_sharding(std::string_view from, std::string_view to) {
  if (!device_configurations_) return;
  for (NodeDeviceConfiguration& configuration : *device_configurations_) {
    for (ShardingSpec& spec : configuration.sharding_specs) {
      if (spec.tensor_name == from) spec.tensor_name = to;
    }
  }
}

void Node::drop_from_sharding(std::string_view name) {
  for (NodeDeviceConfiguration& configuration : *device_configurations_) {
    std::erase_if(configuration.sharding_specs,
                  [&](const ShardingSpec& spec) { return spec.tensor_name == name; });
  }
}

std::string describe(const Node& node) {
  const std::string op = escape(to_string(node.op()));
  if (!node.name().empty()) return strformat("{} node {}", op, quote(node.name()));
  for (const Value* value : node.outputs()) {
    if (!value->name().empty()) return strformat("{} node producing {}", op, quote(value->name()));
  }
  return strformat("an unnamed {} node", op);
}

}  // namespace onnxkit
