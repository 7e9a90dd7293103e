#pragma once

#include <memory>
#include <vector>

#include "ir/access.h"

// A model that was made from several has the files of each. Saving may replace one of those models,
// and must still not break another.

namespace onnxkit {

/// Adds the files that `other` was loaded from to those of `model`.
inline void add_origin(Model& model, const Model& other) {
  const auto& added = IrAccess::origin(other);
  if (!added) return;
  if (!IrAccess::origin(model)) return IrAccess::set_origin(model, added);
  auto both = std::make_shared<IrAccess::ModelOrigin>(*IrAccess::origin(model));
  both->merged.push_back(added);
  IrAccess::set_origin(model, std::move(both));
}

/// The files of each model that went into this one.
inline std::vector<const IrAccess::ModelOrigin*> origins_of(const Model& model) {
  std::vector<const IrAccess::ModelOrigin*> origins;
  if (const auto& own = IrAccess::origin(model)) origins.push_back(own.get());
  for (size_t i = 0; i < origins.size(); ++i) {
    for (const auto& other : origins[i]->merged) origins.push_back(other.get());
  }
  return origins;
}

}  // namespace onnxkit
