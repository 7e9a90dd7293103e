// The only code of a binding that needs a GPU to run.

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <string>

#include "runtime/binding/device.h"
#include "runtime/session_state.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

// cudaMemcpyDefault: the addresses tell the direction.
constexpr int kInferDirection = 4;

// The CUDA runtime's functions. Each returns a cudaError_t, which is 0 for success.
struct Cudart {
  int (*get_device)(int*);
  int (*set_device)(int);
  int (*allocate)(void**, size_t);
  int (*release)(void*);
  int (*copy)(void*, const void*, size_t, int, void*);
  int (*wait_for_stream)(void*);
  int (*wait_for_device)();
  const char* (*error_text)(int);
};

// The copy that ONNX Runtime's provider has loaded comes first, since its version is the right one.
void* open_cudart() {
  for (const int mode : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
    for (const char* name : {"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"}) {
      if (void* handle = dlopen(name, mode)) return handle;
    }
  }
  throw UnavailableError("a binding on CUDA needs libcudart; add its folder to LD_LIBRARY_PATH");
}

const Cudart& cudart() {
  static const Cudart kFunctions = [] {
    void* handle = open_cudart();
    const auto find = [&]<typename Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(dlsym(handle, name));
      if (!function) throw UnavailableError(strformat("libcudart has no {}", name));
    };
    Cudart found{};
    find(found.get_device, "cudaGetDevice");
    find(found.set_device, "cudaSetDevice");
    find(found.allocate, "cudaMalloc");
    find(found.release, "cudaFree");
    find(found.copy, "cudaMemcpyAsync");
    find(found.wait_for_stream, "cudaStreamSynchronize");
    find(found.wait_for_device, "cudaDeviceSynchronize");
    find(found.error_text, "cudaGetErrorString");
    return found;
  }();
  return kFunctions;
}

void check_cuda(int error, std::string_view action) {
  if (error)
    throw RuntimeError(strformat("CUDA cannot {}: {}", action, cudart().error_text(error)));
}

// Selects a GPU until the end of the block, since the thread's own choice is the caller's.
class SelectedGpu {
 public:
  explicit SelectedGpu(int id) {
    check_cuda(cudart().get_device(&old_), "tell its device");
    check_cuda(cudart().set_device(id), "select the device");
  }
  ~SelectedGpu() { cudart().set_device(old_); }
  SelectedGpu(const SelectedGpu&) = delete;
  SelectedGpu& operator=(const SelectedGpu&) = delete;

 private:
  int old_ = 0;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const Session& session)
      : Device(session),
        cuda_(cudart()),
        place_(session.place()),
        stream_(session.state()->cuda_stream),
        has_graphs_(session.state()->cuda_graphs) {}

  Place place() const noexcept override { return place_; }
  bool has_graphs() const noexcept override { return has_graphs_; }

  std::shared_ptr<void> allocate(uint64_t size, Place at) override {
    if (at.is_cpu()) return Device::allocate(size, at);
    const SelectedGpu selected(place_.id);
    void* memory = nullptr;
    check_cuda(cuda_.allocate(&memory, std::max<uint64_t>(size, 1)), "allocate");
    return {memory, cuda_.release};
  }

  // The provider's own stream is out of reach, so without the user's only waiting gives an order.
  void copy(const Array& from, const Array& to) override {
    if (from.byte_size() == 0) return;
    const SelectedGpu selected(place_.id);
    if (!stream_) synchronize();
    check_cuda(cuda_.copy(to.data(), from.data(), from.byte_size(), kInferDirection, stream_),
               "copy");
    if (!stream_ || from.place().is_cpu() || to.place().is_cpu()) synchronize();
  }

  void run(OrtIoBinding& io, int graph_id, bool wait) override {
    const SelectedGpu selected(place_.id);
    Owned<OrtRunOptions>& options = options_[{graph_id, wait}];
    if (!options) {
      auto made = ort_create<OrtRunOptions>(ort().CreateRunOptions);
      const std::string id = std::to_string(graph_id);
      check_status(ort().AddRunConfigEntry(made.get(), "gpu_graph_id", id.c_str()));
      check_status(ort().AddRunConfigEntry(made.get(), "disable_synchronize_execution_providers",
                                           wait ? "0" : "1"));
      options = std::move(made);
    }
    run_with(io, *options);
  }

  void synchronize() override {
    const SelectedGpu selected(place_.id);
    check_cuda(stream_ ? cuda_.wait_for_stream(stream_) : cuda_.wait_for_device(), "finish");
  }

 private:
  const Cudart& cuda_;
  Place place_;
  void* stream_;
  bool has_graphs_;
  std::map<std::pair<int, bool>, Owned<OrtRunOptions>> options_;
};

}  // namespace

std::unique_ptr<Device> open_cuda_device(const Session& session) {
  return std::make_unique<CudaDevice>(session);
}

}  // namespace onnxkit::runtime
