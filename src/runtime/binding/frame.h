#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/binding/device.h"
#include "runtime/binding/output_shapes.h"
#include "runtime/binding/wiring.h"

namespace onnxkit::runtime {

/// What the parts of one binding share.
struct BindingContext {
  Wiring wiring;
  std::unique_ptr<Device> device;
  BindingStatistics statistics = {};
};

/// The buffers for the outputs of one run, and an IoBinding that stays bound to them. Only what
/// changed since the frame's last run is allocated or bound.
class Frame {
 public:
  Frame(BindingContext& context, Place place);

  /// Whether the caller, or an input, holds its results or one of its buffers.
  bool is_held() const noexcept;
  /// Whether it has buffers for the present shapes, and no input lies in them.
  bool can_overwrite(std::span<const Datum> inputs) const noexcept;
  /// For when the shapes change. The buffers stay, for outputs that fit them.
  void reset() noexcept { is_shaped_ = false; }

  /// Gives each output that has a shape its memory. What is held is left to its holders, unless
  /// `overwrite` is set, which needs can_overwrite().
  void prepare(std::span<const PredictedShape> shapes, std::span<const Datum> inputs,
               bool overwrite);
  /// After prepare().
  OrtIoBinding& bind(std::span<const Datum> inputs);
  /// After a run: fetches the outputs that were left to the runtime.
  void collect();

  const std::shared_ptr<Results::Slot>& results() const noexcept { return results_; }

  uint64_t last_use = 0;

 private:
  struct Feed {
    // What is bound, if that is an array of the present shape.
    const void* address = nullptr;
    bool has_moved = false;
    Array staged;
  };

  struct Fetch {
    // Of the frame's own buffer. 0 if the output has none.
    uint64_t capacity = 0;
    bool is_left = false;
    bool is_bound = false;
  };

  Datum& value_to_change(size_t output);
  void provide_buffer(size_t output, std::span<const int64_t> dims);
  void bind_input(size_t index, const Datum& input);
  Owned<OrtValue> wrap(const Array& array) const;

  BindingContext* context_;
  Place place_;
  Owned<OrtIoBinding> io_;
  std::shared_ptr<Results::Slot> results_;
  std::vector<Feed> feeds_;
  std::vector<Fetch> fetches_;
  bool is_shaped_ = false;
  bool leaves_outputs_ = false;
};

}  // namespace onnxkit::runtime
