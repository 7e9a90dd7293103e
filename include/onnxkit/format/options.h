#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace onnxkit {

class Tensor;

enum class Format : uint8_t {
  /// The protobuf wire format.
  kBinary,
  /// The ONNX text syntax.
  kText,
  /// Protobuf's JSON mapping.
  kJson,
  /// Protobuf's own text format.
  kTextProto,
};

/// kText for .onnxtxt and .onnxtext, kJson for .json and .onnxjson, kTextProto for .txtpb,
/// .textproto, .prototxt and .pbtxt, and else kBinary.
Format format_of(const std::filesystem::path& path);

struct LoadOptions {
  /// By default, from the file's extension.
  std::optional<Format> format;

  /// The folder that the locations of external data are relative to. By default it is that of the
  /// file being loaded; for bytes in memory there is none, and such tensors cannot be read.
  std::optional<std::filesystem::path> data_dir;

  /// A data file must be inside that folder once its links are followed, or in the blob store of
  /// the Hugging Face cache that the folder is in, or inside one of these.
  std::vector<std::filesystem::path> trusted_dirs;

  /// A hard link can make any file appear to be inside the folder, so one is refused by default.
  bool allow_hard_links = false;

  /// Makes a data file that is missing, short or forbidden an error only when its bytes are needed,
  /// so that the model can still be inspected.
  bool defer_external_data = false;

  /// A model file of up to this many bytes has its inline tensors copied into memory, so that the
  /// model no longer depends on it.
  uint64_t copy_up_to = 0;
};

/// Which tensors a saved model keeps in a data file. Strings never go there.
enum class ExternalDataMode : uint8_t {
  /// None, unless the model has external tensors or would pass 2 GiB. In the first case each tensor
  /// that was read from a model stays inline or external as it was, and new ones go by the
  /// threshold.
  /// In the second case this acts as kAlways.
  kAuto,
  /// Those of at least the threshold.
  kAlways,
  /// None. Fails if the model would pass 2 GiB.
  kNever,
  /// None is written: external tensors go on citing the files that they are in. This acts as kAuto
  /// if one of those could not be found from the new model's folder, or past 2 GiB.
  kKeep,
};

/// Where a tensor is about to be written.
struct DataPlacement {
  const Tensor* tensor = nullptr;
  /// The data file, relative to the model's folder.
  std::string location;
  uint64_t offset = 0;
  /// Among all the tensors that go to data files. Those that share their bytes count as one.
  size_t index = 0;
  size_t count = 0;
  /// The same, within this file.
  size_t index_in_file = 0;
  size_t count_in_file = 0;
};

struct SaveProgress {
  uint64_t bytes_written = 0;
  /// 0 if it is not known in advance.
  uint64_t bytes_total = 0;
  /// The tensor being written, if any.
  const Tensor* tensor = nullptr;
};

struct SaveOptions {
  /// By default, from the file's extension.
  std::optional<Format> format;

  ExternalDataMode external_data = ExternalDataMode::kAuto;
  /// Relative to the model's folder. By default, the model's file name with ".data" added.
  /// A name that ends in ".safetensors" gives files of that format, which has no gaps and so takes
  /// no alignment, and an index if there are several.
  std::string data_name;
  /// In bytes. Unless it is 0, lists of up to 65,536 int64s stay inline whatever their size, since
  /// shape inference may need them.
  uint64_t size_threshold = 1024;
  /// A power of two that each tensor's offset is a multiple of. By default it is 4096, a page, for
  /// tensors from 64 KiB up, and 64 for the rest.
  std::optional<uint64_t> alignment;
  /// Tensors of fewer bytes than this are not aligned at all.
  uint64_t alignment_threshold = 0;
  /// Without this, a tensor in an attribute goes to the data file only if it is external already.
  bool external_attributes = true;
  /// Unless it is 0, the data is split into files of at most this size, named as in
  /// "m-00001-of-00003.onnx.data". A larger tensor gets a file to itself. The header of a
  /// safetensors file does not count.
  uint64_t max_data_file_bytes = 0;
  /// Leaves out, with a warning, an initializer that has no tensor. Otherwise it is an error, as it
  /// always is in the text syntax.
  bool skip_missing_initializers = false;

  /// Called before each large tensor, every few megabytes, and at the end, always before any file
  /// is replaced. It may throw to abandon the save.
  std::function<void(const SaveProgress&)> progress;
  /// Called before each tensor is written to a data file. It may throw too.
  std::function<void(const DataPlacement&)> before_external_tensor;
};

struct SaveResult {
  uint64_t model_bytes = 0;
  /// The first data file; empty if none was written.
  std::filesystem::path data_path;
  size_t data_file_count = 0;
  /// Of all the data files.
  uint64_t data_bytes = 0;
  size_t external_tensor_count = 0;
  /// Whether it took a data file to stay under 2 GiB.
  bool too_large_for_one_file = false;
  /// After a save over the model's own file: the data files that it no longer uses. They are left
  /// alone, since another model may use them.
  std::vector<std::filesystem::path> unused_files;
  /// What the format had no way to hold, such as doc strings in the text syntax.
  std::vector<std::string> warnings;
};

}  // namespace onnxkit
