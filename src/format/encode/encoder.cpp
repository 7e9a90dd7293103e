#include "format/encode/encoder.h"

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

WireWriter encode_in_place(Message message) {
  WireWriter out;
  Encoder(out, TensorPlacement()).write(message);
  require_readable_size(out, "save the model to a file, which can have external data");
  return out;
}

}  // namespace

void Encoder::write(Message message) {
  std::visit([this](const auto* subject) { write(*subject); }, message.subject_);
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

void encode(Message message, Sink& sink) { encode_in_place(message).write_to(sink); }

void encode_to_file(Message message, const std::filesystem::path& path) {
  const WireWriter encoded = encode_in_place(message);
  StagedFile file(path);
  encoded.write_to(file.sink());
  file.commit();
}

}  // namespace onnxkit
