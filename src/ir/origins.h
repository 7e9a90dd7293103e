#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "ir/access.h"

// A model that was made from several lists the files of each, with an empty path in between. Saving
// may replace one of those models, and must still not break another.

namespace onnxkit {

/// Adds the files that `other` was loaded from to those of `model`.
inline void add_origin(Model& model, const Model& other) {
  const auto& added = IrAccess::origin(other);
  if (!added) return;
  if (!IrAccess::origin(model)) return IrAccess::set_origin(model, added);
  auto both = std::make_shared<IrAccess::ModelOrigin>(*IrAccess::origin(model));
  const auto append = [](std::vector<std::string>& paths, const std::vector<std::string>& more) {
    paths.emplace_back();
    paths.insert(paths.end(), more.begin(), more.end());
  };
  append(both->model_paths, added->model_paths);
  append(both->data_paths, added->data_paths);
  IrAccess::set_origin(model, std::move(both));
}

/// The files of each model that went into this one.
inline std::vector<IrAccess::ModelOrigin> origins_of(const Model& model) {
  std::vector<IrAccess::ModelOrigin> origins;
  const auto& all = IrAccess::origin(model);
  if (!all) return origins;
  for (const auto list :
       {&IrAccess::ModelOrigin::model_paths, &IrAccess::ModelOrigin::data_paths}) {
    size_t index = 0;
    for (const std::string& path : (*all).*list) {
      if (path.empty()) ++index;
      origins.resize(std::max(origins.size(), index + 1));
      if (!path.empty()) (origins[index].*list).push_back(path);
    }
  }
  return origins;
}

}  // namespace onnxkit
