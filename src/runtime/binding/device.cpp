#include "runtime/binding/device.h"

#include <cstring>
#include <new>

#include "runtime/session_state.h"
#include "support/strings.h"

namespace onnxkit::runtime {

Device::Device(Session session) : session_(std::move(session)) {}

const OrtMemoryInfo& Device::memory_info(Place at) const { return ort_memory_info(at); }

std::shared_ptr<void> Device::allocate(uint64_t size, Place /*at*/) {
  try {
    const Array bytes = Array::allocate(DataType::kUint8, {static_cast<int64_t>(size)});
    return {bytes.owner(), bytes.data()};
  } catch (const std::bad_alloc&) {
    throw RuntimeError(strformat("there is no memory for a buffer of {} bytes", size));
  }
}

void Device::copy(const Array& from, const Array& to) {
  if (const uint64_t size = from.byte_size()) std::memcpy(to.data(), from.data(), size);
}

void Device::run(OrtIoBinding& io, int /*graph_id*/, bool /*wait*/) {
  run_with(io, *session_.state()->run_options);
}

void Device::run_with(OrtIoBinding& io, const OrtRunOptions& options) {
  check_status(ort().RunWithBinding(session_.state()->session.get(), &options, &io));
}

Array Device::allocate_like(const Array& array, Place at) {
  const std::shared_ptr<void> memory = allocate(array.byte_size(), at);
  return Array::borrow(array.dtype(), array.dims(), memory.get(), memory, at);
}

Array Device::copy_to(const Array& array, Place at) {
  if (array.place().is_cpu() && at.is_cpu()) return array.clone();
  if (array.dtype() == DataType::kString) throw ArgumentError("strings can only be on the CPU");
  Array result = allocate_like(array, at);
  copy(array, result);
  return result;
}

std::unique_ptr<Device> open_device(const Session& session) {
  return session.place().is_cpu() ? std::make_unique<Device>(session) : open_cuda_device(session);
}

}  // namespace onnxkit::runtime
