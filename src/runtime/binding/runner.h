#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/binding/shape_cache.h"

namespace onnxkit::runtime {

/// A Binding on any device. Its methods are Binding's.
class Runner {
 public:
  Runner(const Session& session, const BindingOptions& options, std::unique_ptr<Device> device);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  const Wiring& wiring() const noexcept { return context_.wiring; }

  /// Throws what bind() would.
  void check(size_t index, const Datum& datum) const;
  void bind(size_t index, const Array& array);
  void bind(size_t index, const Datum& datum);
  void unbind(size_t index);
  std::shared_ptr<const Results::Slot> run(const RunOptions& options = {});
  void synchronize();
  Array copy_to(const Array& array, Place place) const;
  BindingStatistics statistics() const noexcept;

 private:
  Runner(const Session& session, const Model& model, const BindingOptions& options,
         std::unique_ptr<Device>& device);

  const Port& input_port(size_t index) const;
  void check(size_t index, const Array& array) const;
  void store(size_t index, const Datum& datum);
  void retire(size_t index);
  CacheEntry& find_entry();
  void check_inputs() const;
  void check_state_is_apart() const;
  bool can_capture(const CacheEntry& entry) const;
  CapturedGraph* graph_for(CacheEntry& entry);
  void run_on(Frame& frame, const CacheEntry& entry, bool overwrite, bool wait);
  bool run_again_unshaped(Frame& frame, CacheEntry& entry, const RuntimeError& error);

  BindingContext context_;
  OutputShapes shapes_;
  ShapeCache cache_;
  bool is_on_cpu_;
  // How many more may be captured.
  size_t graphs_left_;

  std::vector<Datum> inputs_;
  // That of the present inputs. Null when one of them has changed its shape.
  CacheEntry* entry_ = nullptr;
  bool has_new_memory_ = true;
  bool is_growing_ = false;

  bool is_pending_ = false;
  // Inputs that were replaced while a run may still be reading them.
  std::vector<std::shared_ptr<const void>> retired_;
};

}  // namespace onnxkit::runtime
