// A model in each of its formats. What is written of it must be read, and then written the same.

#include <string>

#include "onnxkit/format/binary.h"
#include "target.h"

namespace onnxkit::fuzz {
namespace {

Ref<Model> read_model(std::string_view bytes, Format format) {
  // Without an owner the bytes are not copied, so a read past their end is seen.
  const Buffer buffer{to_bytes(bytes), nullptr};
  return decode_model(Source::memory(buffer), {.format = format});
}

std::string write_model(const Model& model, Format format) {
  StringSink sink;
  encode(model, sink, format);
  return std::move(sink.str());
}

void round_trip_model(std::string_view input, Format format) {
  std::string written;
  if (!accepts([&] { written = write_model(*read_model(input, format), format); })) return;
  expect(write_model(*read_model(written, format), format) == written,
         "a model that is written, read and written again is the same");
}

}  // namespace

void wire(std::string_view input) { round_trip_model(input, Format::kBinary); }
void text(std::string_view input) { round_trip_model(input, Format::kText); }
void json(std::string_view input) { round_trip_model(input, Format::kJson); }
void textproto(std::string_view input) { round_trip_model(input, Format::kTextProto); }

}  // namespace onnxkit::fuzz
