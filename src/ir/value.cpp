#include "onnxkit/ir/value.h"

#include "onnxkit/ir/graph.h"
#include "onnxkit/support/error.h"
#include "support/ownership.h"
#include "support/slab_pool.h"
#include "support/strings.h"

namespace onnxkit {

using detail::Ownership;

namespace {

// Never destroyed, since a static Ref may outlast it.
SlabPool& value_pool() {
  static auto* const pool = new SlabPool(sizeof(Value));
  return *pool;
}

}  // namespace

void* Value::operator new(size_t /*size*/) { return value_pool().allocate(); }

void Value::operator delete(void* value) noexcept { value_pool().free(value); }

Value::~Value() = default;

Value& Value::create_beside(const Object* neighbour) {
  auto* value = new Value;
  Ownership::join(*value, neighbour ? Ownership::group(*neighbour) : nullptr);
  return *value;
}

Ref<Value> Value::create() { return &create_beside(nullptr); }

Ref<Value> Value::create(std::string_view name, Ref<Type> type, Ref<Shape> shape) {
  Ref<Value> value = create();
  value->name_ = detail::Name(name);
  value->type_ = std::move(type);
  value->shape_ = std::move(shape);
  return value;
}

Graph* Value::graph() const noexcept {
  if (owner_) return owner_;
  return producer_ ? producer_->graph() : nullptr;
}

void Value::set_name(std::string_view name) {
  if (has_name() && name == this->name()) return;
  if (is_initializer_) owner_->require_initializer_name(this, name);

  // From here on `name` is not used, since it may point into a name that changes.
  detail::Name fresh(name);
  if (const std::string_view old = this->name(); !old.empty()) {
    if (producer_) producer_->rename_in_sharding(old, fresh.view());
    const Node* latest = nullptr;  // One node may read it many times.
    for (const Use use : uses()) {
      if (std::exchange(latest, use.node) != use.node)
        use.node->rename_in_sharding(old, fresh.view());
    }
    if (Graph* home = graph()) home->rename_in_annotations(old, fresh.view());
  }
  if (const_value_) const_value_->set_name(fresh.view());
  if (is_initializer_) {
    owner_->rename_initializer(*this, std::move(fresh));
  } else {
    name_ = std::move(fresh);
  }
}

void Value::clear_name() {
  if (is_initializer_) owner_->require_initializer_name(this, {});
  if (const_value_) const_value_->clear_name();
  name_ = {};
}

void Value::replace_all_uses_with(Value& replacement, bool replace_graph_outputs) {
  if (is_graph_output() && !replace_graph_outputs) {
    throw ArgumentError(strformat("{} is an output of {}; ask for graph outputs to be replaced too",
                                  describe(*this), describe(*owner_)));
  }
  if (&replacement == this) return;
  Graph* home = owner_;
  for (size_t i = 0; is_graph_output(); ++i) {
    if (home->outputs()[i] == this) home->set_output(i, replacement);
  }
  while (first_use_) {
    const Use use = *uses().begin();
    use.node->set_input(use.index, &replacement);
  }
}

void Value::add_use(detail::InputSlot& slot) noexcept {
  slot.value = this;
  slot.next = nullptr;
  if (first_use_) {
    slot.previous = first_use_->previous;
    slot.previous->next = &slot;
  } else {
    first_use_ = &slot;
  }
  first_use_->previous = &slot;
}

void Value::remove_use(detail::InputSlot& slot) noexcept {
  (slot.next ? slot.next : first_use_)->previous = slot.previous;
  (&slot == first_use_ ? first_use_ : slot.previous->next) = slot.next;
  slot.value = nullptr;
}

std::string describe(const Value& value) {
  if (!value.name().empty()) return "value " + quote(value.name());
  if (!value.producer()) return "an unnamed value";
  return strformat("output {} of {}", value.index(), describe(*value.producer()));
}

}  // namespace onnxkit
