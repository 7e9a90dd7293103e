#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "onnxkit/analysis/shapes.h"

// Keeps the declared shapes of the main graph and its subgraphs true when sizes change.

namespace onnxkit {

using DimChanges = std::map<std::string, Dim, std::less<>>;

void for_each_declared(Model& model, const std::function<void(Value&)>& visit);
/// Shapes may be shared, so each edit is of a copy.
void replace_dim(Value& value, size_t axis, const Dim& dim);
/// Also substitutes inside an expression, such as "2*batch".
Dim renamed_dim(const Dim& dim, const DimChanges& names);
/// Forgets the declared sizes of whatever is computed from these values, but not the ranks.
void forget_sizes_after(std::vector<Value*> values);
/// Declares nothing new. Names that are still true stay.
void redeclare(Model& model, const ShapeAnalysis& analysis);

}  // namespace onnxkit
