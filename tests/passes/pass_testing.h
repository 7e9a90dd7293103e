#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string_view>

#include "onnxkit/format/text.h"
#include "onnxkit/passes/common.h"
#include "testing/errors.h"

namespace onnxkit::test {

/// Parses a model. One without a header has IR version 10, opset 18 and the domain `local`, and a
/// function that starts with `def` is in that domain and has the same imports.
Ref<Model> model_of(std::string_view text);

/// The first value of that name, in the main graph or in a subgraph.
Value& value_named(const Model& model, std::string_view name);

/// Makes a quantization annotation of the main graph cite the name.
void cite(Model& model, std::string_view name);

/// The pass turns the model into `after`, which is sound, and then finds nothing more to do.
void expect_change(Pass&& pass, Model& model, std::string_view after);
void expect_change(Pass&& pass, std::string_view before, std::string_view after);

/// The pass reports no change, and the model encodes to the same bytes.
void expect_no_change(Pass&& pass, Model& model);
void expect_no_change(Pass&& pass, std::string_view text);

}  // namespace onnxkit::test
