#include "fixed/lowering/body.h"

#include <algorithm>
#include <functional>

#include "fixed/conventions.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

void erase_unneeded_nodes(Graph& body) {
  for (Node& node : body.reversed()) {
    const bool is_needed = std::ranges::any_of(node.outputs(), [](const Value* output) {
      return output->has_uses() || output->is_graph_output();
    });
    if (!is_needed) body.erase(node);
  }
}

template <typename Values>
std::vector<Node*> producers_of(const Values& values) {
  std::vector<Node*> nodes;
  for (const Value* value : values) {
    if (value && value->producer()) nodes.push_back(value->producer());
  }
  return nodes;
}

// Depth first from the outputs. Of a node's operands, the one at the end of the longest chain is
// computed first, so that few results wait in memory for another.
void order_from_outputs(Graph& body) {
  HashMap<const Node*, size_t> depths;
  for (const Node& node : body) {
    size_t depth = 0;
    for (const Node* source : producers_of(node.inputs())) {
      depth = std::max(depth, depths.at(source) + 1);
    }
    depths.emplace(&node, depth);
  }

  struct Visit {
    Node* node;
    bool has_operands;
  };
  std::vector<Visit> pending;
  const auto push = [&](const std::vector<Node*>& nodes) {
    for (size_t i = nodes.size(); i-- > 0;) pending.push_back({nodes[i], false});
  };
  HashSet<const Node*> seen;
  for (push(producers_of(body.outputs())); !pending.empty();) {
    const Visit visit = pending.back();
    pending.pop_back();
    if (visit.has_operands) {
      body.append(*visit.node);
    } else if (seen.insert(visit.node).second) {
      pending.push_back({visit.node, true});
      std::vector<Node*> sources = producers_of(visit.node->inputs());
      std::ranges::stable_sort(sources, std::greater(),
                               [&](Node* node) { return depths.at(node); });
      push(sources);
    }
  }
}

// Builder::divide() has marked each quotient, which is (dividend - remainder) / divisor.
void name_rescales(Graph& body) {
  size_t count = 0;
  for (const Node& node : body) {
    if (node.output()->name() != kQuotientName) continue;
    const std::string ending = count == 0 ? "" : strformat("_{}", count);
    ++count;
    const Node& difference = *node.input(0)->producer();
    difference.input(0)->set_name(std::string(kDividendName) + ending);
    difference.input(1)->set_name(std::string(kRemainderName) + ending);
    node.output()->set_name(std::string(kQuotientName) + ending);
  }
}

void name_other_values(Graph& body) {
  for (size_t i = 0; i < body.outputs().size(); ++i) {
    body.outputs()[i]->set_name(strformat("output_{}", i));
  }
  size_t count = 0;
  for (const Node& node : body) {
    for (Value* output : node.outputs()) {
      if (!output->has_name()) output->set_name(strformat("t{}", count++));
    }
  }
}

}  // namespace

void finish_body(Graph& body) {
  erase_unneeded_nodes(body);
  order_from_outputs(body);
  name_rescales(body);
  name_other_values(body);
}

}  // namespace onnxkit::fixed
