#pragma once

#include <string>
#include <string_view>

#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"

// The ONNX text syntax, in memory. For .onnxtxt files, use load() and save().

namespace onnxkit {

/// Each reads one whole item, and acts as the matching function in binary.h does. A mistake in the
/// text is a FormatError that gives its line and column.
Ref<Model> parse_model(std::string_view text, const LoadOptions& options = {});
Ref<Function> parse_function(std::string_view text, const LoadOptions& options = {});
Ref<Graph> parse_graph(std::string_view text, const LoadOptions& options = {});
Ref<Node> parse_node(std::string_view text, const LoadOptions& options = {});
Ref<Tensor> parse_tensor(std::string_view text, const LoadOptions& options = {});
TypeAndShape parse_type(std::string_view text);

/// Text for people to read, with every element of each tensor that is not external. Names and
/// strings are not escaped for a terminal.
///
/// These also take what is invalid or unfinished. A value without a name gets one that nothing else
/// in the text has. What the syntax cannot hold is left out if it is only a note, and is otherwise
/// shown in a form that does not parse. To be told of either, use save().
std::string to_text(const Model& model);
std::string to_text(const Function& function);
std::string to_text(const Graph& graph);
std::string to_text(const Node& node);
std::string to_text(const Attr& attr);
std::string to_text(const Tensor& tensor);

}  // namespace onnxkit
