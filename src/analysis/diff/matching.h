#pragma once

#include "analysis/diff/fingerprints.h"
#include "analysis/diff/pairing.h"

namespace onnxkit::diffing {

/// A pairing with few differences, in near-linear time. The fewest would be NP-hard to find.
Pairing match(const Outline& a, const Outline& b);

/// Pairs the regions that are alike, by their `own` hashes, and are attached alike to what is
/// paired already. Where several are, as nodes that no output depends on can be, any will do.
void pair_twins(Pairing& pairing, const BothHashes& own);

/// Grows the pairing across differences, taking the most similar candidates first.
void pair_similar(Pairing& pairing, const BothHashes& constants, const BothSurroundings& around);

}  // namespace onnxkit::diffing
