#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

// A daemon thread that asks for the GIL while the interpreter exits is ended by unwinding its
// stack, which would abort the process at the first destructor or noexcept. These let it sleep
// until the process is gone instead, as Python itself does from 3.14 on.

namespace onnxkit::python {

template <typename Take>
auto take_gil_or_sleep(const Take& take) noexcept {
  try {
    return take();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

inline void restore_gil(PyThreadState* state) noexcept {
  take_gil_or_sleep([state] { PyEval_RestoreThread(state); });
}

class WithoutGil {
 public:
  WithoutGil() noexcept : state_(PyEval_SaveThread()) {}
  ~WithoutGil() { restore_gil(state_); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_;
};

/// The thread may hold it already.
class WithGil {
 public:
  WithGil() noexcept : state_(take_gil_or_sleep([] { return PyGILState_Ensure(); })) {}
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_;
};

/// Before Python 3.14, shutdown ends a daemon thread by unwinding it from inside the interpreter.
/// The frames above would then release objects without the GIL, so the thread stays here instead.
class ParkOnUnwind {
 public:
  ParkOnUnwind() = default;
  ParkOnUnwind(const ParkOnUnwind&) = delete;
  ParkOnUnwind& operator=(const ParkOnUnwind&) = delete;
  ~ParkOnUnwind() {
    if (has_returned_) return;
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  PyObject* call(nanobind::handle function, nanobind::handle arguments) {
    PyObject* result = PyObject_CallObject(function.ptr(), arguments.ptr());
    has_returned_ = true;
    return result;
  }

 private:
  bool has_returned_ = false;
};

}  // namespace onnxkit::python
