#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/tensor_placement.h"
#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Which tensors of a model go to its data file, and where in it.
class DataLayout final : public TensorPlacement {
 public:
  /// With kAuto it is empty unless the model has external tensors. The model must outlive it.
  DataLayout(const Model& model, ExternalDataMode mode, const SaveOptions& options);

  size_t tensor_count() const noexcept { return entries_.size(); }
  uint64_t size() const noexcept { return size_; }

  /// Sets the name by which the tensors cite the data file.
  void set_location(const std::string& location);
  const Metadata* external_entries(const Tensor& tensor) const override;

  /// Streams the data file, and tells `before_tensor` of each tensor in it.
  void write_to(Sink& sink, const std::function<void(const Tensor&)>& before_tensor) const;

 private:
  struct Piece {
    uint64_t offset;
    const Tensor* tensor;
  };
  /// What the bytes belong to, where in it they start, and their size.
  using Identity = std::tuple<const void*, uint64_t, uint64_t>;

  void place(const Tensor& tensor, const SaveOptions& options);

  std::vector<Piece> pieces_;
  HashMap<Identity, uint64_t> offsets_;
  HashMap<const Tensor*, Metadata> entries_;
  uint64_t size_ = 0;
};

}  // namespace onnxkit
