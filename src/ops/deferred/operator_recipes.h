#pragma once

#include <functional>
#include <vector>

#include "onnxkit/ops/call.h"
#include "tensor/recipes/recipe.h"

namespace onnxkit {

/// A recipe for each output, or an empty list if there is none for the operator, its types or its
/// arguments. `inputs` stands for the storages of the inputs that hold weights, and is called only
/// for those. The arguments are otherwise those of evaluate().
std::vector<Ref<Tensor>> recipes_for(const OpCall& call, Span<const Fact*> outputs,
                                     const std::function<StoragePtr(const Tensor&)>& inputs);

}  // namespace onnxkit
