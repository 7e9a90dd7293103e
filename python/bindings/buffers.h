#pragma once

#include <functional>

#include "onnxkit/support/sink.h"
#include "onnxkit/tensor/storage.h"
#include "wrappers.h"

// Raw bytes, to and from Python.

namespace onnxkit::python {

/// A share in the bytes of a contiguous buffer, without a copy.
Buffer borrow_buffer(nb::handle object);

/// A read-only memoryview that keeps the bytes alive.
nb::object to_memoryview(Buffer buffer);

/// A bytes object of this size, which `fill` writes.
nb::object make_bytes(uint64_t size, const std::function<void(MutableBytes)>& fill);

/// Gives the bytes to a Python function, in pieces that it may keep.
class FunctionSink final : public Sink {
 public:
  explicit FunctionSink(nb::handle function) : function_(function) {}
  void write(Bytes bytes) override;

 private:
  nb::handle function_;
};

}  // namespace onnxkit::python
