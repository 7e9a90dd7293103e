#pragma once

#include <string>

#include "analysis/diff/pairing.h"
#include "onnxkit/analysis/diff.h"

// Reading the differences off a pairing. Together these look at every vertex and every edge, and
// compare the things themselves and never their hashes.

namespace onnxkit::diffing {

void list_nodes(const Pairing& pairing, ModelDiff& result);
void list_weights(const Pairing& pairing, const DiffOptions& options, ModelDiff& result);
/// The signature, and the properties of the model, its graphs and its functions.
void list_properties(const Pairing& pairing, ModelDiff& result);
void list_metadata(const Pairing& pairing, ModelDiff& result);

/// The names of what two edges lead to, told apart if they are the same.
PropertyDiff rewiring(const Pairing& pairing, std::string what, Edge x, Edge y);

/// `what`, after the title of the graph that the vertex is in.
std::string located(const Outline& outline, Id id, const std::string& what);

/// Calls `visit(x, y)` for each vertex of A that is of this kind, and then for those that only B
/// has. A side that lacks it has kNone.
template <typename Visit>
void for_each_of_kind(const Pairing& pairing, Kind kind, const Visit& visit) {
  for (Id x = 0; x < pairing.a().size(); ++x) {
    if (pairing.a()[x].kind == kind) visit(x, pairing.partner(kA, x));
  }
  for (Id y = 0; y < pairing.b().size(); ++y) {
    if (pairing.b()[y].kind == kind && pairing.is_single(kB, y)) visit(kNone, y);
  }
}

}  // namespace onnxkit::diffing
