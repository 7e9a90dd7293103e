#pragma once

#include <string>

#include "onnxkit/ir/graph.h"
#include "onnxkit/ops/schema.h"
#include "support/strings.h"

namespace onnxkit {

/// For a refusal: why nothing is known of the nodes of a domain, if the graph imports a version of
/// it that is past the schemas. Otherwise empty.
inline std::string describe_newer_opset(const Graph& graph, std::string_view domain = {}) {
  const auto imported = graph.opset_version(domain);
  const auto newest = newest_opset(domain);
  if (!imported || !newest || *imported <= *newest) return {};
  return strformat("the model has opset {}{}, and the newest that onnxkit knows is {}", *imported,
                   canonical_domain(domain).empty() ? "" : " of " + quote(domain), *newest);
}

/// The same for the node that makes a value of a main graph, in brackets and after a space.
inline std::string note_on_newer_opset(const Value& value) {
  const Node* producer = value.producer();
  if (!producer || !producer->graph()) return {};
  const std::string cause = describe_newer_opset(*producer->graph(), producer->op().domain());
  return cause.empty() ? cause : " (" + cause + ")";
}

}  // namespace onnxkit
