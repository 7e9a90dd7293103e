#include "passes/rewrite/agenda.h"

#include <algorithm>

namespace onnxkit::detail {
namespace {

constexpr uint64_t kSpacing = uint64_t{1} << 32;

}  // namespace

void Agenda::open(Graph& graph) { scopes_.push_back({&graph, graph.first_node(), {}}); }

void Agenda::close() {
  for (const Node* node = graph().first_node(); node; node = node->next()) entries_[node] = {};
  scopes_.pop_back();
}

uint64_t Agenda::position_after(const Node* node) const { return node ? find(node)->position : 0; }

Node* Agenda::next() {
  Scope& scope = scopes_.back();
  while (!scope.queue.empty()) {
    Node* node = scope.queue.top().second;
    scope.queue.pop();
    // The node may have been erased since, and another may have its address.
    Entry* entry = find(node);
    if (entry && entry->depth == depth() && std::exchange(entry->is_queued, false)) return node;
  }
  Node* node = scope.unreached;
  if (!node) return nullptr;
  scope.unreached = node->next();
  const Entry entry{.position = position_after(node->previous()) + kSpacing,
                    .depth = static_cast<uint16_t>(depth()),
                    .is_stale = true,
                    .has_pending_subgraphs = true};
  entries_[node] = entry;
  return node;
}

void Agenda::queue(const Node& node, bool is_stale) {
  const auto is_open = [&](const Graph* graph) {
    return std::ranges::count(scopes_, graph, &Scope::graph) > 0;
  };
  const Node* owner = &node;
  Entry* entry = find(node);
  while (!entry && owner->graph() && !is_open(owner->graph()) && owner->graph()->parent()) {
    owner = owner->graph()->parent();
    entry = find(*owner);
  }
  if (!entry) return;
  entry->is_stale |= is_stale;
  entry->has_pending_subgraphs |= owner != &node;
  if (std::exchange(entry->is_queued, true)) return;
  scopes_[entry->depth].queue.emplace(entry->position, const_cast<Node*>(owner));
}

void Agenda::add(Node& node) {
  const uint64_t before = position_after(node.previous());
  if (find(node.next())->position - before < 2) make_room(node);
  // Most of the room is left, since further nodes go after this one.
  const uint64_t step = std::max<uint64_t>((find(node.next())->position - before) / 16, 1);
  entries_[&node] = {.position = before + step,
                     .depth = static_cast<uint16_t>(depth()),
                     .has_pending_subgraphs = true};
  queue(node, false);
}

// Spreads out the nodes that follow, as far as the first stretch that is sparse enough, which takes
// logarithmic time on average. The queue keeps their old positions: that only changes its order.
void Agenda::make_room(const Node& node) {
  const uint64_t start = position_after(node.previous());
  uint64_t count = 1;
  const Node* end = node.next();
  while (end && find(*end) && find(*end)->position - start <= 4 * count * count) {
    end = end->next();
    ++count;
  }
  const uint64_t step = end && find(*end) ? (find(*end)->position - start) / count : kSpacing;
  uint64_t position = start;
  for (const Node* moved = node.next(); moved != end; moved = moved->next()) {
    find(*moved)->position = position += step;
  }
}

void Agenda::remove(const Node& node) {
  if (std::exchange(entries_[&node], {}).position != 0) return;
  for (Scope& scope : scopes_) {
    if (scope.unreached == &node) scope.unreached = node.next();
  }
}

bool Agenda::precedes(const Node& a, const Node& b) const {
  const Entry& first = *find(a);
  const Node& rival = first.depth == depth() ? b : *scopes_[first.depth + 1].graph->parent();
  return first.position < find(rival)->position;
}

}  // namespace onnxkit::detail
