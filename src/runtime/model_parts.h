#pragma once

#include <vector>

#include "onnxkit/runtime/session.h"

// A model's main graph, as whatever runs it sees it.

namespace onnxkit::runtime {

/// Before IR version 4 every initializer is listed as an input, and none of them can be fed.
std::vector<Value*> feedable_inputs(const Model& model);

/// Each has a type, which is of kind kUnknown if the model declares none.
std::vector<Port> input_ports(const Model& model);
std::vector<Port> output_ports(const Model& model);

/// The graph's own nodes, in an order in which they can run if there is one.
std::vector<const Node*> nodes_in_order(const Graph& graph);

}  // namespace onnxkit::runtime
