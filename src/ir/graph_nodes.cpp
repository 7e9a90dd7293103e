// A graph's list of nodes: iterating, inserting, removing and freeing.

#include <algorithm>

#include "ir/access.h"
#include "ir/scopes.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/support/error.h"
#include "support/ownership.h"
#include "support/strings.h"

namespace onnxkit {

using detail::Ownership;

NodeIterator::NodeIterator(const Graph& graph, bool reversed) noexcept
    : graph_(&graph), node_(reversed ? graph.last_ : graph.first_), reversed_(reversed) {
  attach();
}

NodeIterator::NodeIterator(const NodeIterator& other) noexcept
    : graph_(other.graph_),
      node_(other.node_),
      reversed_(other.reversed_),
      displaced_(other.displaced_) {
  attach();
}

NodeIterator& NodeIterator::operator=(const NodeIterator& other) noexcept {
  if (this == &other) return *this;
  detach();
  graph_ = other.graph_;
  node_ = other.node_;
  reversed_ = other.reversed_;
  displaced_ = other.displaced_;
  attach();
  return *this;
}

NodeIterator::~NodeIterator() { detach(); }

void NodeIterator::attach() noexcept {
  previous_ = nullptr;
  next_ = std::exchange(graph_->iterators_, this);
  if (next_) next_->previous_ = this;
}

void NodeIterator::detach() noexcept {
  (previous_ ? previous_->next_ : graph_->iterators_) = next_;
  if (next_) next_->previous_ = previous_;
}

void Graph::require_member(const Node& node) const {
  if (node.graph_ != this) {
    throw ArgumentError(strformat("{} is not in {}", describe(node), describe(*this)));
  }
}

Node& Graph::add_node(OpId op, Span<Value*> inputs, size_t output_count) {
  Node& node = Node::create_beside(this, op);
  node.connect(inputs, output_count);
  insert(nullptr, node);
  return node;
}

void Graph::append(Node& node) {
  if (&node != last_) insert(nullptr, node);
}

void Graph::insert_before(Node& position, Node& node) {
  require_member(position);
  if (&node != position.previous_) insert(&position, node);
}

void Graph::insert_after(Node& position, Node& node) {
  require_member(position);
  if (&node != &position) insert(position.next_, node);
}

void Graph::insert(Node* before, Node& node) {
  if (node.graph_ && node.graph_ != this) {
    throw ArgumentError(strformat("{} is in {}; remove it there before adding it to {}",
                                  describe(node), describe(*node.graph_), describe(*this)));
  }
  Ownership::link(*this, node);
  if (before == &node) before = node.next_;
  if (node.graph_) unlink(node);

  Node*& back_link = before ? before->previous_ : last_;
  node.previous_ = back_link;
  node.next_ = before;
  (node.previous_ ? node.previous_->next_ : first_) = &node;
  back_link = &node;
  node.graph_ = this;
  ++node_count_;
  if (node.has_subgraphs()) state_->may_have_subgraphs = true;
}

void Graph::unlink(Node& node) noexcept {
  for (NodeIterator* iterator = iterators_; iterator; iterator = iterator->next_) {
    if (iterator->node_ == &node) {
      iterator->node_ = iterator->following(node);
      iterator->displaced_ = true;
    }
  }
  (node.previous_ ? node.previous_->next_ : first_) = node.next_;
  (node.next_ ? node.next_->previous_ : last_) = node.previous_;
  node.previous_ = node.next_ = nullptr;
  node.graph_ = nullptr;
  --node_count_;
}

void Graph::remove(Node& node) {
  require_member(node);
  unlink(node);
}

void Graph::erase(Node& node) {
  require_member(node);
  for (const Value* value : node.outputs()) {
    if (is_read(*value)) {
      throw ArgumentError(
          strformat("{} cannot be erased while {} is in use", describe(node), describe(*value)));
    }
  }
  unlink(node);

  // Everything is disconnected before anything is freed, since inner graphs read outer ones.
  std::vector<Graph*> orphans;
  disconnect(node, orphans);
  for (size_t i = 0; i < orphans.size(); ++i) {
    for (Node* inner = orphans[i]->first_; inner; inner = inner->next_) disconnect(*inner, orphans);
  }
  for (Graph* orphan : orphans) orphan->free_content();
  free_if_unreferenced(node);
}

// Drops the node's inputs and subgraphs, and notes the graphs that nothing holds any more.
void Graph::disconnect(Node& node, std::vector<Graph*>& orphans) {
  for (size_t i = 0; i < node.input_count_; ++i) node.set_input(i, nullptr);
  for (size_t i = node.attrs().size(); i-- > 0;) {
    Attr& attr = *node.attrs()[i];
    if (attr.graphs().empty()) continue;
    node.attrs_.erase(i);
    node.let_go(attr);  // It stays in the group.
    for (Graph* graph : attr.graphs()) {
      if (!graph->parent() && Ownership::count(*graph) == 0) orphans.push_back(graph);
    }
  }
}

void Graph::free_content() {
  std::vector<Value*> values = initializers();
  for (Value* value : values) remove_initializer(*value);
  values.insert(values.end(), inputs_.begin(), inputs_.end());
  set_inputs({});
  set_outputs({});

  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  for (Value* value : values) free_if_unreferenced(*value);
  while (Node* node = last_) {
    unlink(*node);
    free_if_unreferenced(*node);
  }
}

void Graph::free_if_unreferenced(Node& node) noexcept {
  const auto is_referenced = [](const Value* value) {
    return is_read(*value) || Ownership::is_pinned(*value);
  };
  if (Ownership::is_pinned(node) ||
      std::any_of(node.outputs().begin(), node.outputs().end(), is_referenced)) {
    return;
  }
  for (Value* value : node.outputs()) Ownership::free(*value);
  Ownership::free(node);
}

void Graph::free_if_unreferenced(Value& value) noexcept {
  if (!value.has_uses() && !Ownership::is_pinned(value)) Ownership::free(value);
}

}  // namespace onnxkit
