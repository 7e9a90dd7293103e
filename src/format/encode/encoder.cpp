#include "format/encode/encoder.h"

#include "format/message_access.h"
#include "format/proto/proto_text.h"
#include "format/text/text_format.h"
#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

WireWriter encode_in_place(Message message, Format format = Format::kBinary) {
  WireWriter out;
  if (format != Format::kBinary) out.detach_payloads();
  Encoder(out, TensorPlacement()).write(message);
  require_readable_size(out, "save the model to a file, which can have external data");
  return out;
}

}  // namespace

void Encoder::write(Message message) {
  std::visit([this](const auto* subject) { write(*subject); }, MessageAccess::subject(message));
}

void Encoder::throw_null() { throw FormatError("a list to be saved has a null entry"); }

void require_readable_size(const WireWriter& message, std::string_view advice) {
  if (message.size() > limits::kMaxMessageBytes) {
    throw LimitError(strformat("it would take {} bytes, and protobuf cannot read past 2 GiB; {}",
                               message.size(), advice));
  }
}

std::string encode(Message message) {
  const WireWriter encoded = encode_in_place(message);
  StringSink sink;
  sink.str().reserve(encoded.size());
  encoded.write_to(sink);
  return std::move(sink.str());
}

std::vector<std::string> encode(Message message, Sink& sink, Format format) {
  if (format == Format::kText) return print_message(message, sink);
  const WireWriter encoded = encode_in_place(message, format);
  if (format != Format::kBinary) {
    return print_wire(encoded, MessageAccess::type_name(message), format, sink);
  }
  encoded.write_to(sink);
  return {};
}

std::vector<std::string> encode_to_file(Message message, const std::filesystem::path& path,
                                        std::optional<Format> format) {
  StagedFile file(path);
  std::vector<std::string> warnings =
      encode(message, file.sink(), format.value_or(format_of(path)));
  file.commit();
  return warnings;
}

}  // namespace onnxkit
