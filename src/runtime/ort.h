#pragma once

#include <onnxruntime_c_api.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "onnxkit/runtime/library.h"

// ONNX Runtime's C API, with exceptions and ownership.

namespace onnxkit::runtime {

/// The oldest API that has what is called through ort(): that of ONNX Runtime 1.16.
inline constexpr uint32_t kOrtApiVersion = 16;

/// These open the library, and throw UnavailableError. After that they cost a load and a branch.
const OrtApi& ort();
/// For a function that is newer than kOrtApiVersion. Null if the library is too old for it.
const OrtApi* ort_since(uint32_t version);
/// Never released, so that a session may be destroyed at any point of the process's exit.
OrtEnv& ort_environment();

/// Releases the status, and throws RuntimeError: "<context>: <its message>".
[[noreturn]] void throw_status(OrtStatus* status, std::string_view context);
inline void check_status(OrtStatus* status, std::string_view context = {}) {
  if (status) throw_status(status, context);
}

struct OrtRelease {
  void operator()(OrtAllocator* object) const noexcept { ort().ReleaseAllocator(object); }
  void operator()(OrtIoBinding* object) const noexcept { ort().ReleaseIoBinding(object); }
  void operator()(OrtMemoryInfo* object) const noexcept { ort().ReleaseMemoryInfo(object); }
  void operator()(OrtRunOptions* object) const noexcept { ort().ReleaseRunOptions(object); }
  void operator()(OrtSession* object) const noexcept { ort().ReleaseSession(object); }
  void operator()(OrtSessionOptions* object) const noexcept { ort().ReleaseSessionOptions(object); }
  void operator()(OrtStatus* object) const noexcept { ort().ReleaseStatus(object); }
  void operator()(OrtValue* object) const noexcept { ort().ReleaseValue(object); }
  void operator()(OrtTensorTypeAndShapeInfo* object) const noexcept {
    ort().ReleaseTensorTypeAndShapeInfo(object);
  }
  void operator()(OrtCUDAProviderOptionsV2* object) const noexcept {
    ort().ReleaseCUDAProviderOptions(object);
  }
  void operator()(OrtTensorRTProviderOptionsV2* object) const noexcept {
    ort().ReleaseTensorRTProviderOptions(object);
  }
  void operator()(OrtDnnlProviderOptions* object) const noexcept {
    ort().ReleaseDnnlProviderOptions(object);
  }
};

template <typename T>
using Owned = std::unique_ptr<T, OrtRelease>;

/// Calls a function whose last parameter receives a new object:
/// `ort_create<OrtIoBinding>(ort().CreateIoBinding, session)`.
template <typename T, typename Function, typename... Args>
Owned<T> ort_create(Function function, Args... args) {
  T* object = nullptr;
  check_status(function(args..., &object));
  return Owned<T>(object);
}

}  // namespace onnxkit::runtime
