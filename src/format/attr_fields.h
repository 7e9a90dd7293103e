#pragma once

#include <array>
#include <cstdint>

#include "format/fields.h"
#include "onnxkit/ir/attr.h"

namespace onnxkit {

/// The field of AttributeProto that holds the value, by the number of the AttrType.
inline constexpr auto kAttrValueFields = std::to_array<uint32_t>({
    0,
    field::attr::kFloat,
    field::attr::kInt,
    field::attr::kString,
    field::attr::kTensor,
    field::attr::kGraph,
    field::attr::kFloats,
    field::attr::kInts,
    field::attr::kStrings,
    field::attr::kTensors,
    field::attr::kGraphs,
    field::attr::kSparseTensor,
    field::attr::kSparseTensors,
    field::attr::kTypeProto,
    field::attr::kTypeProtos,
});

}  // namespace onnxkit
