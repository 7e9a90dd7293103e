#pragma once

#include <optional>
#include <string>

#include "onnxkit/fixed/quantize.h"

namespace onnxkit::fixed {

/// Where the proof first fails, and what would take it further. The texts are escaped.
struct ProofGap {
  const LayerInfo* layer = nullptr;
  std::string cause;
  std::string advice;

  std::string warning() const;
};

bool lacks_proof(const LayerInfo& layer) noexcept;

/// Nothing if the model is proven.
std::optional<ProofGap> find_proof_gap(const QuantizeResult& result);

}  // namespace onnxkit::fixed
