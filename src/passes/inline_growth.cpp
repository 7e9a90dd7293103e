// An upper bound on what inlining adds. It is in bytes, of which a plain node has kBytesPerNode.

#include "passes/inline_growth.h"

#include <algorithm>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/limits.h"
#include "passes/stored_bytes.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

constexpr uint64_t kBytesPerNode = 256;
// An edge, an attribute, a dimension, or an element of a list.
constexpr uint64_t kBytesPerItem = 16;
// A model that stores a larger tensor is no small file, and copies share its bytes.
constexpr uint64_t kMostCountedBytes = 1 << 16;
// Every count stops here, so that products do not overflow.
constexpr uint64_t kPastInliningLimit = (limits::kMaxInlinedNodes + 1) * kBytesPerNode;

uint64_t capped_product(uint64_t a, uint64_t b) {
  return std::min(std::min(a, kPastInliningLimit) * std::min(b, kPastInliningLimit),
                  kPastInliningLimit);
}

void add_capped(uint64_t& total, uint64_t amount, uint64_t times) {
  total = std::min(total + capped_product(amount, times), kPastInliningLimit);
}

// --- What one copy costs, without the graphs in it. ---

uint64_t copied_bytes(const Metadata& metadata) {
  uint64_t bytes = 0;
  for (const Metadata::Entry& entry : metadata) {
    bytes += kBytesPerItem + entry.key.size() + entry.value.size();
  }
  return bytes;
}

uint64_t bytes_of_notes(const Annotated& notes) {
  return (notes.doc_string() ? notes.doc_string()->size() : 0) +
         copied_bytes(notes.metadata_props()) + notes.unknown_fields().size();
}

uint64_t copied_bytes(const Tensor& tensor) {
  return std::min(detail::stored_bytes(tensor), kMostCountedBytes) +
         (tensor.dims().size() * kBytesPerItem) + bytes_of_notes(tensor);
}

uint64_t copied_bytes(const Value& value) {
  return kBytesPerItem + value.name().size() + bytes_of_notes(value) +
         (value.shape() ? value.shape()->rank() * kBytesPerItem : 0);
}

uint64_t copied_bytes(const Attr& attr) {
  uint64_t bytes = kBytesPerItem + attr.name().size() + bytes_of_notes(attr);
  if (!attr.has_value()) return bytes;
  if (attr.type() == AttrType::kString) bytes += attr.as_string().size();
  if (attr.type() == AttrType::kInts) bytes += attr.as_ints().size() * kBytesPerItem;
  if (attr.type() == AttrType::kFloats) bytes += attr.as_floats().size() * kBytesPerItem;
  if (attr.type() == AttrType::kStrings) {
    for (const std::string& text : attr.as_strings()) bytes += kBytesPerItem + text.size();
  }
  for (const Ref<Tensor>& tensor : attr.tensors()) bytes += copied_bytes(*tensor);
  return bytes;
}

// In whole nodes, so that an ordinary one counts as one.
uint64_t copied_bytes(const Node& node) {
  uint64_t bytes = node.name().size() + node.op().type().size() + node.op().domain().size() +
                   bytes_of_notes(node) + (node.inputs().size() * kBytesPerItem);
  for (const Value* output : node.outputs()) bytes += copied_bytes(*output);
  for (const Attr* attr : node.attrs()) bytes += copied_bytes(*attr);
  return (1 + (bytes / kBytesPerNode)) * kBytesPerNode;
}

// Without its nodes.
uint64_t copied_bytes(const Graph& graph) {
  uint64_t bytes = graph.name().size() + bytes_of_notes(graph);
  for (const Value* input : graph.inputs()) bytes += copied_bytes(*input);
  for (const Value* value : graph.initializers()) {
    bytes +=
        copied_bytes(*value) + (value->const_value() ? copied_bytes(*value->const_value()) : 0);
  }
  return bytes + (graph.outputs().size() * kBytesPerItem);
}

// --- What the calls become. ---

struct Expansion {
  uint64_t bytes = 0;
  // The nodes that get the metadata of the call.
  uint64_t nodes = 0;
  // How many places get each attribute of the call.
  HashMap<std::string_view, uint64_t> attr_copies;

  uint64_t copies_of(const Attr& attr) const {
    const auto found = attr_copies.find(attr.name());
    return found == attr_copies.end() ? 0 : found->second;
  }
};

class GrowthEstimate {
 public:
  GrowthEstimate(const Model& model, const FunctionIndex& index, const CallGraph& calls,
                 const InlinePlan& plan)
      : index_(index), plan_(plan), callees_(plan.callees.size()) {
    for (const size_t i : calls.callees_first()) {
      if (!plan.callees[i].is_inlinable) continue;
      const Function& function = *model.functions[i];
      Expansion& expansion = callees_[i];
      add_nodes(function.body(), {.times = 1, .is_copied = true}, expansion);
      // As if no call overrode them.
      for (const Ref<Attr>& attr : function.attrs()) {
        if (attr->has_value()) add_argument(*attr, expansion.copies_of(*attr), 0, expansion);
      }
    }
  }

  // Of a graph that stays, and whose calls are inlined.
  uint64_t bytes_added_to(const Graph& graph) const {
    Expansion expansion;
    add_nodes(graph, {.times = 1, .is_copied = false}, expansion);
    return expansion.bytes;
  }

 private:
  struct Place {
    uint64_t times;
    // Otherwise its nodes are there already, and only its calls add anything.
    bool is_copied;
    size_t depth = 0;
  };

  void add_nodes(const Graph& graph, Place place, Expansion& total) const {
    check_nesting(place.depth, "graphs");
    for (const Node& node : graph) {
      if (place.is_copied) {
        add_capped(total.bytes, copied_bytes(node), place.times);
        add_capped(total.nodes, 1, place.times);
      }
      const auto callee = index_.find(node.op());
      if (callee && plan_.callees[*callee].is_inlinable) {
        add_call(node, callees_[*callee], place, total);
      } else {
        for (const Attr* attr : node.attrs()) follow(*attr, place, total);
      }
    }
  }

  void add_call(const Node& call, const Expansion& callee, Place place, Expansion& total) const {
    const uint64_t nodes = capped_product(callee.nodes, place.times);
    add_capped(total.bytes, callee.bytes, place.times);
    add_capped(total.bytes, copied_bytes(call.metadata_props()), nodes);
    add_capped(total.nodes, nodes, 1);
    for (const Attr* attr : call.attrs()) {
      // At least once, since the call may have to stay.
      const uint64_t copies = std::max<uint64_t>(callee.copies_of(*attr), 1);
      add_argument(*attr, capped_product(copies, place.times), place.depth, total);
    }
  }

  void add_argument(const Attr& attr, uint64_t copies, size_t depth, Expansion& total) const {
    if (attr.has_value()) add_capped(total.bytes, copied_bytes(attr), copies);
    follow(attr, {.times = copies, .is_copied = true, .depth = depth}, total);
  }

  // What an attribute stands for besides its own data.
  void follow(const Attr& attr, Place place, Expansion& total) const {
    if (attr.is_reference()) add_capped(total.attr_copies[attr.reference_target()], 1, place.times);
    ++place.depth;
    for (const Graph* graph : attr.graphs()) {
      if (place.is_copied) add_capped(total.bytes, copied_bytes(*graph), place.times);
      add_nodes(*graph, place, total);
    }
  }

  const FunctionIndex& index_;
  const InlinePlan& plan_;
  std::vector<Expansion> callees_;
};

uint64_t allowed_nodes(const Model& model) {
  uint64_t stored = 0;
  for_each_node(model, [&](const Node& node) { stored += copied_bytes(node) / kBytesPerNode; });
  return std::min(limits::kMaxSpareInlinedNodes + (stored * limits::kMaxInlinedPerNode),
                  limits::kMaxInlinedNodes);
}

}  // namespace

void limit_inlining(const Model& model, const FunctionIndex& index, const CallGraph& calls,
                    const InlinePlan& plan) {
  const GrowthEstimate estimate(model, index, calls, plan);
  uint64_t bytes = estimate.bytes_added_to(model.graph());
  for (const size_t host : plan.hosts)
    bytes += estimate.bytes_added_to(model.functions[host]->body());
  if (const uint64_t allowed = allowed_nodes(model); bytes / kBytesPerNode > allowed) {
    throw LimitError(strformat(
        "it would add more than {} nodes; skip this pass to keep the functions", allowed));
  }
}

}  // namespace onnxkit
