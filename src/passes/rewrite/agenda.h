#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "onnxkit/ir/graph.h"
#include "support/address_map.h"

namespace onnxkit::detail {

/// Which node to look at next. It goes through a graph in order, but first returns to each earlier
/// node that was queued again. The graphs that are open form a stack, the main graph at the bottom.
class Agenda {
 public:
  /// Kept for each node of an open graph that has been reached.
  struct Entry {
    /// Never 0 once it has.
    uint64_t position = 0;
    /// Where it is listed among the nodes and the sizes that are available; 0 if it is not.
    uint64_t node_key = 0;
    const void* sizes_key = nullptr;
    uint16_t depth = 0;
    bool is_queued = false;
    /// Whether the facts of its inputs have changed since it was inferred.
    bool is_stale = false;
    bool can_match = false;
    bool has_pending_subgraphs = false;
  };

  void open(Graph& graph);
  void close();
  Graph& graph() const noexcept { return *scopes_.back().graph; }
  size_t depth() const noexcept { return scopes_.size() - 1; }

  /// Null once the innermost graph is done. A node that was not reached before is stale.
  Node* next();

  /// Null for a node that has not been reached. Through a pointer, it need not exist any more.
  Entry* find(const Node* node) const noexcept {
    Entry* entry = entries_.find(node);
    return entry && entry->position != 0 ? entry : nullptr;
  }
  Entry* find(const Node& node) const noexcept { return find(&node); }

  /// Of a node in a subgraph that is closed, it queues the node that holds it.
  void queue(const Node& node, bool is_stale);
  /// For a node that was inserted into the innermost graph, before one that has been reached.
  void add(Node& node);
  /// Before the node is erased.
  void remove(const Node& node);

  /// Whether `a` has run by the time `b` does. Both have been reached, and `b` is in the innermost
  /// graph.
  bool precedes(const Node& a, const Node& b) const;

 private:
  using Queued = std::pair<uint64_t, Node*>;

  struct Scope {
    Graph* graph;
    Node* unreached;
    std::priority_queue<Queued, std::vector<Queued>, std::greater<>> queue;
  };

  uint64_t position_after(const Node* node) const;
  void make_room(const Node& node);

  std::vector<Scope> scopes_;
  AddressMap<Node, Entry> entries_;
};

}  // namespace onnxkit::detail
