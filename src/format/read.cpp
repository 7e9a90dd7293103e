// The public ways to read: load() and the decode functions.

#include "format/decode/decode.h"
#include "format/foreign_files.h"
#include "format/text/text_format.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

using decoding::read_model;

// Runs `read` over the source, and puts the file and the likely cause into any error.
template <typename Read>
auto decode(const Source& source, const LoadOptions& options, const Read& read) {
  DecodeContext context(source, options);
  try {
    try {
      auto result = read(context.bytes(), context);
      context.check_unchanged();
      return result;
    } catch (const WireError& error) {
      context.check_unchanged();
      throw FormatError(
          strformat("it is truncated, damaged or not an ONNX file ({})", error.what()));
    }
  } catch (const Error&) {
    rethrow_with_context(context.file() ? "cannot read " + quote(context.file()->path().native())
                                        : "cannot decode the message");
  }
}

Ref<Model> read_binary_model(std::string_view bytes, DecodeContext& context) {
  try {
    return read_model(bytes, context);
  } catch (const Error&) {
    const auto identity = identify_foreign_file(bytes);
    if (!identity) throw;
    throw FormatError(strformat("it is not a binary ONNX model but {}", *identity));
  }
}

Ref<Model> read_text_model(std::string_view text, DecodeContext& context) {
  if (text.empty()) throw FormatError("it is empty");
  context.substitute(model_text_to_wire(text));
  return read_model(context.bytes(), context);
}

}  // namespace

Ref<Model> load(const std::filesystem::path& path, const LoadOptions& options) {
  const Format format = options.format ? *options.format : format_of(path);
  return decode(Source::file(path), options,
                format == Format::kText ? read_text_model : read_binary_model);
}

Ref<Model> decode_model(const Source& source, const LoadOptions& options) {
  return decode(source, options, read_binary_model);
}

Ref<Function> decode_function(const Source& source, const LoadOptions& options) {
  return decode(source, options, decoding::read_function);
}

Ref<Graph> decode_graph(const Source& source, const LoadOptions& options) {
  return decode(source, options, [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_graph(bytes, context, nullptr);
  });
}

Ref<Node> decode_node(const Source& source, const LoadOptions& options) {
  return decode(source, options, decoding::read_lone_node);
}

Ref<Attr> decode_attr(const Source& source, const LoadOptions& options) {
  return decode(source, options, [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_attr(bytes, context, nullptr);
  });
}

Ref<Tensor> decode_tensor(const Source& source, const LoadOptions& options) {
  return decode(source, options, decoding::read_tensor);
}

Ref<Tensor> decode_sparse_tensor(const Source& source, const LoadOptions& options) {
  return decode(source, options, decoding::read_sparse_tensor);
}

Ref<Value> decode_value_info(const Source& source) {
  return decode(source, {}, [](std::string_view bytes, DecodeContext& /*context*/) {
    Ref<Value> value = Value::create(decoding::value_info_name(bytes));
    decoding::read_value_info(bytes, *value);
    return value;
  });
}

TypeAndShape decode_type(const Source& source) {
  return decode(source, {}, [](std::string_view bytes, DecodeContext& /*context*/) {
    return decoding::read_type(bytes);
  });
}

SequenceData decode_sequence(const Source& source, const LoadOptions& options) {
  return decode(source, options, [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_sequence(bytes, context);
  });
}

MapData decode_map(const Source& source, const LoadOptions& options) {
  return decode(source, options, [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_map(bytes, context);
  });
}

OptionalData decode_optional(const Source& source, const LoadOptions& options) {
  return decode(source, options, [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_optional(bytes, context);
  });
}

}  // namespace onnxkit
