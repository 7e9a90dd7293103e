#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/safetensors/header.h"
#include "format/tensor_placement.h"
#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Shape inference fails on a list that it needs, such as the sizes of a Split, unless it is
/// inline.
bool may_decide_a_shape(const Tensor& tensor);

/// The name of file `index`, from 0, among `count`: the number goes before the extensions.
std::string shard_name(const std::string& name, size_t index, size_t count);

/// Throws ArgumentError for an alignment that cannot be used.
void check_layout_options(const SaveOptions& options);

/// The tensors of a model that have bytes of their own: a sparse one counts as its two parts.
std::vector<const Tensor*> dense_tensors_of(const Model& model);

/// Which tensors go to data files, and where in them. The tensors must outlive it.
class DataLayout final : public TensorPlacement {
 public:
  /// With kAuto it is empty unless the model has external tensors, or recipes over them. With
  /// kKeep it is empty, and external tensors keep their references.
  DataLayout(const Model& model, ExternalDataMode mode, const SaveOptions& options);
  /// Places all of these in plain files, whatever the name. None may be sparse or hold strings.
  DataLayout(Span<const Tensor*> tensors, const SaveOptions& options);

  size_t tensor_count() const noexcept { return entries_.size(); }
  size_t file_count() const noexcept { return files_.size(); }
  /// Of all the files.
  uint64_t size() const noexcept;
  uint64_t size(size_t file) const noexcept { return files_[file].size; }
  const std::string& location(size_t file) const noexcept { return files_[file].location; }
  bool keeps_references() const noexcept { return keeps_references_; }
  /// The content of the index that several safetensors files have; otherwise empty.
  std::string index() const;

  /// Sets the name by which the tensors cite the data file. Several files are numbered.
  void set_location(const std::string& location);
  const Metadata* external_entries(const Tensor& tensor) const override;

  /// Streams a data file, and tells `before_tensor` of each tensor in it.
  void write_to(size_t file, Sink& sink,
                const std::function<void(const DataPlacement&)>& before_tensor) const;

 private:
  struct Piece {
    uint64_t offset;
    const Tensor* tensor;
  };
  struct File {
    std::string location;
    std::vector<Piece> pieces;
    /// Of a safetensors file: what comes before the pieces, and what it says.
    std::string header;
    std::vector<safetensors::Entry> listed;
    size_t pieces_before = 0;
    uint64_t size = 0;
  };
  struct Position {
    size_t file = 0;
    uint64_t offset = 0;
  };
  struct Citation {
    Position position;
    Metadata entries;
  };
  /// What the bytes belong to, where in it they start, and their size.
  using Identity = std::tuple<const void*, uint64_t, uint64_t>;

  void place(const Tensor& tensor, const SaveOptions& options);
  Position append(const Tensor& tensor, const SaveOptions& options);
  void add_safetensors_headers(const Model& model);

  std::vector<File> files_;
  HashMap<Identity, Position> positions_;
  HashMap<const Tensor*, Citation> entries_;
  bool keeps_references_ = false;
};

}  // namespace onnxkit
