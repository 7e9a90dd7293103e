#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "fixed/description.h"
#include "onnxkit/fixed/engine.h"
#include "onnxkit/format/text.h"

namespace onnxkit::fixed::engine_testing {

using Ints = std::vector<int64_t>;

/// From a graph and its functions, of the domain "f", in the text syntax. An input named "x" is
/// real, at the scale 4.
inline Ref<Model> model_of(const std::string& text, int max_bits = 64, bool float_io = false) {
  Ref<Model> model = parse_model(R"(<ir_version: 9, opset_import: ["" : 18, "f" : 1]>)" + text);
  write_description(*model, {{.exponent = 2, .max_bits = max_bits}, float_io, {{"x"}}, {}});
  return model;
}

inline std::string function_of(const std::string& text) {
  return R"(<domain: "f", opset_import: ["" : 18, "f" : 1]>)" + text;
}

inline Array ints(const Ints& dims, const Ints& values) {
  return Array::from_values<int64_t>(dims, values);
}

inline Array ints(const Ints& values) { return ints({std::ssize(values)}, values); }

inline Ints values_of(const Array& array) {
  const auto values = array.values<int64_t>();
  return {values.begin(), values.end()};
}

inline Ints dims_of(const Array& array) { return {array.dims().begin(), array.dims().end()}; }

inline Array first_output(const Engine& engine, const Feeds& feeds) {
  return engine.run(feeds).front().datum.array;
}

}  // namespace onnxkit::fixed::engine_testing
