#include "onnxkit/ir/sort.h"

#include <algorithm>
#include <optional>
#include <queue>

#include "ir/scopes.h"
#include "ir/side_table.h"
#include "onnxkit/support/error.h"
#include "support/hash_map.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

// A number for each node, 0 at first. A side table costs as much as the whole group, so a small
// graph in a large group, such as one function of many, gets a hash table.
class NodeNumbers {
 public:
  explicit NodeNumbers(const Graph& graph) {
    constexpr size_t kMembersPerNode = 256;
    using detail::Ownership;
    if (Ownership::members(*Ownership::group(graph)).size() <=
        kMembersPerNode * graph.node_count()) {
      dense_.emplace(graph);
    }
  }

  uint32_t& operator[](const Node& node) { return dense_ ? (*dense_)[node] : sparse_[&node]; }

 private:
  std::optional<SideTable<uint32_t>> dense_;
  HashMap<const Node*, uint32_t> sparse_;
};

class OrderCheck {
 public:
  explicit OrderCheck(const Graph& root) : is_done_(root) {}

  bool is_sorted(const Graph& graph) {
    check_nesting(open_.size(), "graphs");
    open_.push_back(&graph);
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      for (const Value* value : node->inputs()) {
        if (!is_ready(value)) return false;
      }
      bool sorted = true;
      for_each_subgraph(*node, [&](const Graph& inner) { sorted = sorted && is_sorted(inner); });
      if (!sorted) return false;
      is_done_[*node] = 1;
    }
    for (const Value* value : graph.outputs()) {
      if (!is_ready(value)) return false;
    }
    open_.pop_back();
    return true;
  }

 private:
  bool is_ready(const Value* value) {
    const Node* producer = value ? value->producer() : nullptr;
    return !producer || is_done_[*producer] != 0 ||
           std::find(open_.begin(), open_.end(), producer->graph()) == open_.end();
  }

  NodeNumbers is_done_;
  std::vector<const Graph*> open_;
};

// The nodes of a graph and its subgraphs as one dependency graph, in which a node depends on every
// node of its subgraphs. They are numbered as for_each_node() meets them.
class Dependencies {
 public:
  explicit Dependencies(const Graph& root) : numbers_(root) {
    number(root, 0);
    readers_left_.resize(nodes_.size());
    starts_.reserve(nodes_.size() + 1);
    for (const Node* node : nodes_) {
      starts_.push_back(edges_.size());
      for (const Value* value : node->inputs()) add_edge(value ? value->producer() : nullptr);
      for_each_subgraph(*node, [&](const Graph& inner) {
        for (const Node* part = inner.first_node(); part; part = part->next()) add_edge(part);
        for (const Value* value : inner.outputs()) add_edge(value->producer());
      });
    }
    starts_.push_back(edges_.size());
    schedule();
  }

  // Last node first. It lacks the nodes of a cycle, and what they read.
  const std::vector<Node*>& reversed_order() const { return order_; }

  const Node* node_on_cycle() const {
    if (order_.size() == nodes_.size()) return nullptr;
    // Each node that is left has a reader that is left, so following readers ends up on a cycle.
    std::vector<uint32_t> reader(nodes_.size());
    uint32_t position = 0;
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (readers_left_[i] == 0) continue;
      position = i;
      for (size_t edge = starts_[i]; edge < starts_[i + 1]; ++edge) reader[edges_[edge]] = i;
    }
    for (size_t step = 0; step < nodes_.size(); ++step) position = reader[position];
    return nodes_[position];
  }

 private:
  void number(const Graph& graph, size_t depth) {
    check_nesting(depth, "graphs");
    for (Node* node = graph.first_node(); node; node = node->next()) {
      if (numbers_[*node] != 0) return;  // Two nodes hold this graph.
      nodes_.push_back(node);
      numbers_[*node] = static_cast<uint32_t>(nodes_.size());
      for_each_subgraph(*node, [&](const Graph& inner) { number(inner, depth + 1); });
    }
  }

  void add_edge(const Node* source) {
    if (const uint32_t number = source ? numbers_[*source] : 0; number != 0) {
      edges_.push_back(number - 1);
      ++readers_left_[number - 1];
    }
  }

  // Builds the order from its end, always taking the latest node whose readers are all placed.
  void schedule() {
    std::priority_queue<uint32_t> ready;
    for (uint32_t i = 0; i < nodes_.size(); ++i) {
      if (readers_left_[i] == 0) ready.push(i);
    }
    order_.reserve(nodes_.size());
    while (!ready.empty()) {
      const uint32_t i = ready.top();
      ready.pop();
      order_.push_back(nodes_[i]);
      for (size_t edge = starts_[i]; edge < starts_[i + 1]; ++edge) {
        if (--readers_left_[edges_[edge]] == 0) ready.push(edges_[edge]);
      }
    }
  }

  NodeNumbers numbers_;  // From 1.
  std::vector<Node*> nodes_;
  std::vector<size_t> starts_;  // Where each node's edges begin.
  std::vector<uint32_t> edges_;
  std::vector<uint32_t> readers_left_;
  std::vector<Node*> order_;
};

}  // namespace

const Node* find_cycle(const Graph& graph) { return Dependencies(graph).node_on_cycle(); }

std::vector<const Node*> order_if_unsorted(const Graph& graph) {
  if (OrderCheck(graph).is_sorted(graph)) return {};
  const Dependencies dependencies(graph);
  if (dependencies.node_on_cycle()) return {};
  return {dependencies.reversed_order().rbegin(), dependencies.reversed_order().rend()};
}

bool sort_topologically(Graph& graph) {
  if (OrderCheck(graph).is_sorted(graph)) return false;

  const Dependencies dependencies(graph);
  if (const Node* node = dependencies.node_on_cycle()) {
    throw ArgumentError(strformat("{} has a cycle: {} depends on its own result", describe(graph),
                                  describe(*node)));
  }
  for (Node* node : dependencies.reversed_order()) {
    Graph& home = *node->graph();
    if (node != home.first_node()) home.insert_before(*home.first_node(), *node);
  }
  return true;
}

}  // namespace onnxkit
