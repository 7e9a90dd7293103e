#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "onnxkit/ops/fact.h"

// Making, comparing and merging facts.

namespace onnxkit {

/// Reads the tensor only if it is small.
Fact fact_of_constant(Tensor& tensor);
Fact fact_of_shape(const Tensor& tensor);
/// Without a shape. `type` may be null.
Fact fact_of_type(const Type* type);
Fact type_only(const Fact& fact);

bool has_kind(const Fact& fact, TypeKind kind) noexcept;
/// False only if both types are known and differ.
bool may_have_same_type(const Fact& a, const Fact& b) noexcept;

/// Whether they say the same. Here an unknown size is like any other unknown size.
bool same_fact(const Fact& a, const Fact& b) noexcept;
uint64_t hash_fact(const Fact& fact) noexcept;

/// What is known of a value that is one of the two. They must not differ in type.
Fact either(const Fact& a, const Fact& b);

/// Replaces each expression in a fact.
void transform_sizes(Fact& fact, const std::function<Expr(const Expr&)>& change);

/// A sequence of exactly these tensors, or of any number that are like `item`.
Fact sequence_of(DataType dtype, std::vector<Fact> items);
Fact sequence_like(const Fact& item, Expr length);
/// What holds for each item of a sequence, or for the content of an optional.
Fact item_of(const Fact& container);

}  // namespace onnxkit
