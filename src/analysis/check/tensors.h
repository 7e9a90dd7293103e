#pragma once

#include <functional>
#include <string>

#include "analysis/check/reporter.h"

namespace onnxkit {
class DataFolder;
}

namespace onnxkit::checking {

/// What is wrong with using an element type at this IR version, as in "<subject> has ..."; empty if
/// nothing is.
std::string element_type_fault(DataType dtype, int64_t ir_version);

/// Checks what loading does not refuse. It reads nothing but the inline indices of sparse tensors.
class TensorCheck {
 public:
  /// Names a tensor in a message: "initializer 'w'".
  using Subject = std::function<std::string()>;

  TensorCheck(Reporter& reporter, bool opens_files)
      : reporter_(reporter), opens_files_(opens_files) {}

  void check(const Site& site, const Tensor& tensor, const Subject& subject);

 private:
  void check_sparse(const Site& site, const Tensor& tensor, const Subject& subject);
  void check_stored(const Site& site, const Tensor& tensor, const Subject& subject);

  Reporter& reporter_;
  bool opens_files_;
  // One problem for each file, however many tensors it holds.
  HashSet<std::pair<const DataFolder*, std::string_view>> bad_files_;
};

}  // namespace onnxkit::checking
