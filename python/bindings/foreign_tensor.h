#pragma once

#include <memory>

#include "onnxkit/support/error.h"
#include "onnxkit/tensor/tensor.h"
#include "wrappers.h"

// Any Python object with the methods of a tensor can be put in a graph. A native tensor then adapts
// it: the type and the dimensions are read at once, and the content only when it is needed, by way
// of onnxkit._tensor_bridge. The Python object keeps a name and annotations of its own, which are
// copied across before and after native code has a use for them.

namespace onnxkit::python {

/// What a Python tensor raised for its content, as an Error that native code can recover from.
class UnreadableTensor : public Error {
 public:
  explicit UnreadableTensor(nb::python_error cause);
  /// Makes the original exception the current Python error.
  void restore() const noexcept { nb::python_error(*cause_).restore(); }

 private:
  std::shared_ptr<const nb::python_error> cause_;
};

/// While it lives, a Python tensor that fails on this thread throws UnreadableTensor. Inference
/// then goes on without its content, as it does when a data file is missing.
class UnreadableTensorScope {
 public:
  UnreadableTensorScope() noexcept;
  ~UnreadableTensorScope();
  UnreadableTensorScope(const UnreadableTensorScope&) = delete;
  UnreadableTensorScope& operator=(const UnreadableTensorScope&) = delete;
};

/// The tensor inside a native tensor's wrapper, else a new adapter.
Ref<Tensor> as_tensor(nb::handle object);

/// The Python object that the tensor adapts; not valid if there is none.
nb::handle adapted_object(const Tensor& tensor) noexcept;

/// Reports an adapter's reference to the cycle collector.
int visit_adapted_object(const Tensor& tensor, visitproc visit, void* arg);

/// The number of adapters in the process.
size_t adapter_count() noexcept;

/// Copies the name and the annotations of each Python tensor in `subject` to its adapter. Call it
/// before encoding. `subject` is a model, a function, a graph, a node, an attribute or a tensor.
void refresh_adapters(Object& subject);

/// Gives each Python tensor in `subject` the name that native code has since given its adapter.
void publish_names(Object& subject);

}  // namespace onnxkit::python
