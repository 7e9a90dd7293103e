#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/format/text.h"
#include "onnxkit/runtime/binding.h"
#include "testing/errors.h"

namespace onnxkit::runtime::binding_testing {

using testing::ElementsAre;
using testing::HasSubstr;

inline Session session_of(std::string_view graph, SessionOptions options = {}, int opset = 21) {
  options.intra_op_threads = 1;
  const std::string header = R"(<ir_version: 10, opset_import: ["com.microsoft" : 1, "" : )" +
                             std::to_string(opset) + "]>";
  return Session(*parse_model(header + std::string(graph)), options);
}

inline Array floats(Span<float> values) {
  return Array::from_values<float>({static_cast<int64_t>(values.size())}, values);
}

inline Array filled(Span<int64_t> dims, float value) {
  const Array array = Array::allocate(DataType::kFloat, dims);
  for (float& element : array.values<float>()) element = value;
  return array;
}

inline std::vector<float> content(const Array& array) {
  return {array.values<float>().begin(), array.values<float>().end()};
}

inline std::string refusal(const std::function<void()>& action) {
  return test::message_of<ArgumentError>(action);
}

inline constexpr std::string_view kNegate = "g (float[n] x) => (float[n] y) { y = Neg(x) }";
inline constexpr std::string_view kAccumulate =
    "g (float[n] x, float[n] sum) => (float[n] next) { next = Add(sum, x) }";
inline constexpr std::string_view kAppend =
    "g (float[n] x, float[m] past) => (float[k] present) { present = Concat <axis = 0> (past, x) }";

inline BindingOptions carrying(std::string input, std::string output) {
  return {.state = {{std::move(input), std::move(output)}}};
}

inline BindingOptions sharing(std::string input, std::string output) {
  return {.state = {{std::move(input), std::move(output), StateLink::Mode::kShare}}};
}

}  // namespace onnxkit::runtime::binding_testing
