#pragma once

#include "onnxkit/ir/graph.h"

namespace onnxkit::fixed {

/// Drops what no output of a layer's body needs, and orders and names the rest.
///
/// The result follows from the edges alone. The order in which a handler wrote the nodes does not
/// show, since each compiler has its own for the arguments of `add(mul(a, b), neg(c))`.
void finish_body(Graph& body);

}  // namespace onnxkit::fixed
