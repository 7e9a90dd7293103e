#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "onnxkit/ir/node.h"

namespace onnxkit {

/// Whether it is one of these operators of the default domain.
inline bool is_one_of(OpId op, std::initializer_list<std::string_view> types) {
  return std::ranges::any_of(types, [&](std::string_view type) { return op.is(type); });
}

inline bool is_one_of(const Node& node, std::initializer_list<std::string_view> types) {
  return is_one_of(node.op(), types);
}

}  // namespace onnxkit
