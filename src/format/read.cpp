// The public ways to read: load() and the decode functions.

#include "format/decode/decode.h"
#include "format/foreign_files.h"
#include "format/proto/proto_text.h"
#include "format/syntax_error.h"
#include "format/text/text_format.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/io.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

constexpr std::string_view kModelType = "ModelProto";

Format format_to_read(const DecodeContext& context, const LoadOptions& options) {
  if (options.format) return *options.format;
  return context.file() ? format_of(context.file()->path()) : Format::kBinary;
}

// Every text format is read by way of the wire format.
void translate(DecodeContext& context, Format format, std::string_view type) {
  if (format == Format::kBinary) return;
  const std::string_view text = context.bytes();
  if (type == kModelType && without_byte_order_mark(text).empty()) throw FormatError("it is empty");
  const TextProgress passed = [&](size_t size) { context.passed(size); };
  if (format == Format::kText) {
    context.substitute(text_to_wire(text, type));
  } else if (format == Format::kJson) {
    context.substitute(json_to_wire(text, type, passed));
  } else {
    context.substitute(textproto_to_wire(text, type, passed));
  }
}

// Runs `read` over a message of that type, and puts the file and the likely cause into any error.
template <typename Read>
auto decode(const Source& source, const LoadOptions& options, std::string_view type,
            const Read& read) {
  DecodeContext context(source, options);
  try {
    try {
      translate(context, format_to_read(context, options), type);
      auto result = read(context.bytes(), context);
      context.check_unchanged();
      return result;
    } catch (const WireError& error) {
      context.check_unchanged();
      throw FormatError(
          strformat("it is truncated, damaged or not an ONNX file ({})", error.what()));
    } catch (const Error&) {
      context.check_unchanged();  // A change to the file can cause any error.
      throw;
    }
  } catch (const Error&) {
    rethrow_with_context(context.file() ? "cannot read " + quote(context.file()->path().native())
                                        : "cannot decode the message");
  }
}

Ref<Model> read_binary_model(std::string_view bytes, DecodeContext& context) {
  try {
    return decoding::read_model(bytes, context);
  } catch (const Error&) {
    const auto identity = identify_foreign_file(bytes);
    if (!identity) throw;
    throw FormatError(strformat("it is not a binary ONNX model but {}", *identity));
  }
}

}  // namespace

Ref<Model> load(const std::filesystem::path& path, const LoadOptions& options) {
  return decode_model(Source::file(path), options);
}

Ref<Model> decode_model(const Source& source, const LoadOptions& options) {
  return decode(source, options, kModelType, [&](std::string_view bytes, DecodeContext& context) {
    const bool was_binary = format_to_read(context, options) == Format::kBinary;
    return was_binary ? read_binary_model(bytes, context) : decoding::read_model(bytes, context);
  });
}

Ref<Function> decode_function(const Source& source, const LoadOptions& options) {
  return decode(source, options, "FunctionProto", decoding::read_function);
}

Ref<Graph> decode_graph(const Source& source, const LoadOptions& options) {
  return decode(source, options, "GraphProto", [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_graph(bytes, context, nullptr);
  });
}

Ref<Node> decode_node(const Source& source, const LoadOptions& options) {
  return decode(source, options, "NodeProto", decoding::read_lone_node);
}

Ref<Attr> decode_attr(const Source& source, const LoadOptions& options) {
  return decode(source, options, "AttributeProto",
                [](std::string_view bytes, DecodeContext& context) {
                  return decoding::read_attr(bytes, context, nullptr);
                });
}

Ref<Tensor> decode_tensor(const Source& source, const LoadOptions& options) {
  return decode(source, options, "TensorProto", decoding::read_tensor);
}

Ref<Tensor> decode_sparse_tensor(const Source& source, const LoadOptions& options) {
  return decode(source, options, "SparseTensorProto", decoding::read_sparse_tensor);
}

Ref<Value> decode_value_info(const Source& source, const LoadOptions& options) {
  return decode(source, options, "ValueInfoProto",
                [](std::string_view bytes, DecodeContext& /*context*/) {
                  Ref<Value> value = Value::create(decoding::value_info_name(bytes));
                  decoding::read_value_info(bytes, *value);
                  return value;
                });
}

TypeAndShape decode_type(const Source& source, const LoadOptions& options) {
  return decode(source, options, "TypeProto",
                [](std::string_view bytes, DecodeContext& /*context*/) {
                  return decoding::read_type(bytes);
                });
}

SequenceData decode_sequence(const Source& source, const LoadOptions& options) {
  return decode(source, options, "SequenceProto",
                [](std::string_view bytes, DecodeContext& context) {
                  return decoding::read_sequence(bytes, context);
                });
}

MapData decode_map(const Source& source, const LoadOptions& options) {
  return decode(source, options, "MapProto", [](std::string_view bytes, DecodeContext& context) {
    return decoding::read_map(bytes, context);
  });
}

OptionalData decode_optional(const Source& source, const LoadOptions& options) {
  return decode(source, options, "OptionalProto",
                [](std::string_view bytes, DecodeContext& context) {
                  return decoding::read_optional(bytes, context);
                });
}

}  // namespace onnxkit
