#pragma once

#include <nanobind/nanobind.h>

#include "gil.h"
#include "support/embedding.h"

namespace onnxkit::python {

/// While it lives, long native work on this thread runs Python's signal handlers now and then, so
/// that Ctrl-C raises out of it. The GIL may be held or released. Hold an EditLock as well.
class NativeCall {
 public:
  /// With `yields`, other threads run while this one waits for a file.
  explicit NativeCall(bool yields = true) noexcept
      : embedding_({poll, yields ? suspend : nullptr, resume}) {}

 private:
  static void poll() {
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) nanobind::raise_python_error();
  }
  static void* suspend() noexcept { return PyGILState_Check() ? PyEval_SaveThread() : nullptr; }
  static void resume(void* state) noexcept { restore_gil(static_cast<PyThreadState*>(state)); }

  Embedding embedding_;
};

}  // namespace onnxkit::python
