#pragma once

#include <cstdint>
#include <memory>

#include "onnxkit/runtime/session.h"
#include "runtime/ort.h"

namespace onnxkit::runtime {

/// The `gpu_graph_id` of a run that neither captures nor replays. 0 is reserved too.
inline constexpr int kNoGraph = -1;

/// All that a binding asks of the hardware. By itself it is the CPU. The work that it is given
/// takes effect in order, and its failures are RuntimeErrors.
class Device {
 public:
  explicit Device(Session session);
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  virtual Place place() const noexcept { return {}; }
  /// Whether a run with a graph id captures a graph or replays one.
  virtual bool has_graphs() const noexcept { return false; }
  /// How ONNX Runtime is to address memory at a place.
  virtual const OrtMemoryInfo& memory_info(Place at) const;

  /// On the CPU or at place(). Never null, and it may outlive the device.
  virtual std::shared_ptr<void> allocate(uint64_t size, Place at);
  /// Between arrays of one size. Memory on the CPU is done with when it returns.
  virtual void copy(const Array& from, const Array& to);
  /// The first run with an id runs the model several times. Later ones ignore what is bound.
  virtual void run(OrtIoBinding& io, int graph_id, bool wait);
  virtual void synchronize() {}

  Array allocate_like(const Array& array, Place at);
  Array copy_to(const Array& array, Place at);

 protected:
  void run_with(OrtIoBinding& io, const OrtRunOptions& options);

 private:
  Session session_;
};

/// The one that the session computes on.
std::unique_ptr<Device> open_device(const Session& session);
std::unique_ptr<Device> open_cuda_device(const Session& session);

}  // namespace onnxkit::runtime
