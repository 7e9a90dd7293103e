#pragma once

#include <span>
#include <thread>
#include <vector>

#include "runtime/binding/frame.h"

namespace onnxkit::runtime {

/// A device's recording of one run, with the buffers whose addresses are fixed in it. Inputs are
/// copied in and outputs out, so that no result lies where a replay writes. Shared state stays in
/// the caller's memory.
class CapturedGraph {
 public:
  /// Every output needs a shape, and every input that is given must hold numbers. Shared state is
  /// left as it was, also by a failure.
  CapturedGraph(BindingContext& context, std::span<const PredictedShape> shapes,
                std::span<const Datum> inputs);

  /// False if shared state has moved. Also on another thread, for which the CUDA provider would
  /// capture again.
  bool can_replay(std::span<const Datum> inputs) const noexcept;
  /// Only starts the work, unless a copy involves the CPU.
  void replay(std::span<const Datum> inputs, const Results::Slot& results);

 private:
  void copy_in(std::span<const Datum> inputs);

  BindingContext& context_;
  int id_;
  std::thread::id thread_ = std::this_thread::get_id();
  std::vector<Datum> inputs_;
  Frame frame_;
  OrtIoBinding* io_ = nullptr;
};

}  // namespace onnxkit::runtime
