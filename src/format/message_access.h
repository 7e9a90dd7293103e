#pragma once

#include <array>
#include <string_view>

#include "onnxkit/format/binary.h"

namespace onnxkit {

struct MessageAccess {
  static const auto& subject(const Message& message) noexcept { return message.subject_; }

  /// ONNX's name for it, such as "TensorProto".
  static std::string_view type_name(const Message& message) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"ModelProto", "FunctionProto", "GraphProto", "NodeProto", "AttributeProto", "TensorProto",
         "ValueInfoProto", "TypeProto", "SequenceProto", "MapProto", "OptionalProto"});
    static_assert(kNames.size() == std::variant_size_v<decltype(message.subject_)>);
    const auto* tensor = std::get_if<const Tensor*>(&message.subject_);
    return tensor && (*tensor)->sparse() ? "SparseTensorProto" : kNames[message.subject_.index()];
  }
};

}  // namespace onnxkit
