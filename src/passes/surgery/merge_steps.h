#pragma once

#include <vector>

#include "onnxkit/ir/model.h"

// The steps of merge(). Each edits copies of the two models, and may throw ArgumentError.

namespace onnxkit::surgery {

/// A value of the first model that takes the place of one of the second.
struct Joint {
  Value* kept;
  Value* replaced;
};

/// Gives both models, and their functions, one version of each domain.
void unify_opsets(Model& first, Model& second);

/// Moves the functions to the first model. Equal ones are shared, and others that clash renamed.
void merge_functions(Model& first, Model& second);

/// Refuses joints whose types or sizes differ. Then renames dimensions, so that a name that is in
/// both models means one size.
void unify_types(Model& first, Model& second, const std::vector<Joint>& joints);

}  // namespace onnxkit::surgery
