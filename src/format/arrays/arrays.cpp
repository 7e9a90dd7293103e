#include "onnxkit/format/arrays.h"

#include <algorithm>

#include "format/arrays/messages.h"
#include "format/arrays/npy.h"
#include "format/arrays/npz.h"
#include "format/errors.h"
#include "format/safetensors/array_file.h"
#include "format/safetensors/header.h"
#include "support/staged_file.h"

namespace onnxkit {
namespace {

bool holds_several(const std::filesystem::path& path) {
  return path.extension() == ".npz" || path.extension() == safetensors::kExtension;
}

void require_array_extension(const std::filesystem::path& path) {
  const std::filesystem::path extension = path.extension();
  if (holds_several(path) || extension == ".npy" || is_message_file(path)) return;
  throw FormatError(quote(path.native()) +
                    " does not end in .npz, .npy or .pb, nor in .safetensors, .json or .textproto");
}

void write_npy(const Datum& datum, Sink& sink) {
  if (datum.kind != Datum::Kind::kTensor) {
    throw FormatError(strformat("a .npy file cannot hold {}; use .npz", describe(datum)));
  }
  const arrays::NpyParts parts = arrays::encode_npy(datum.array);
  sink.write(to_bytes(arrays::encode_npy_header(parts.header)));
  sink.write(parts.elements.bytes);
}

class CheckpointSink final : public Sink {
 public:
  CheckpointSink(Sink& target, const std::function<void()>& checkpoint)
      : target_(target), checkpoint_(checkpoint) {}

  void write(Bytes bytes) override {
    constexpr size_t kPieceBytes = size_t{8} << 20;
    while (!bytes.empty()) {
      const Bytes piece = bytes.first(std::min(bytes.size(), kPieceBytes));
      target_.write(piece);
      bytes = bytes.subspan(piece.size());
      if (checkpoint_) checkpoint_();
    }
  }

 private:
  Sink& target_;
  const std::function<void()>& checkpoint_;
};

}  // namespace

std::vector<NamedDatum> load_arrays(const std::filesystem::path& path) {
  require_array_extension(path);
  if (is_message_file(path)) return {load_message(path, nullptr)};
  const InputFile file(path);
  try {
    if (path.extension() == ".npz") return arrays::read_npz(file);
    if (path.extension() == safetensors::kExtension) return safetensors::read_arrays(file);
    arrays::FileStream in(file, 0, file.size());
    arrays::Allowance allowance(file.size());
    return {NamedDatum{"", arrays::read_npy_elements(arrays::read_npy_header(in), in, allowance)}};
  } catch (const Error&) {
    rethrow_with_context("cannot read " + quote(path.native()));
  }
}

void check_arrays_path(const std::filesystem::path& path, size_t count) {
  require_array_extension(path);
  if (count == 1 || holds_several(path)) return;
  throw FormatError(
      strformat("{} can hold one array, and not {}; use .npz", quote(path.native()), count));
}

void save_arrays(const std::vector<NamedDatum>& arrays, const std::filesystem::path& path,
                 const std::function<void()>& checkpoint) {
  check_arrays_path(path, arrays.size());
  StagedFile file(path);
  CheckpointSink sink(file.sink(), checkpoint);
  try {
    if (path.extension() == ".npz") {
      arrays::write_npz(arrays, sink);
    } else if (path.extension() == safetensors::kExtension) {
      safetensors::write_arrays(arrays, sink);
    } else if (path.extension() == ".npy") {
      write_npy(arrays.front().datum, sink);
    } else {
      write_message(arrays.front(), format_of(path), sink);
    }
  } catch (const Error&) {
    rethrow_with_context("cannot write " + quote(path.native()));
  }
  file.commit();
}

}  // namespace onnxkit
