#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/runtime/session.h"

namespace onnxkit::runtime {

/// An output that is an input of the next run.
struct StateLink {
  enum class Mode : uint8_t {
    /// The output's memory becomes the input, and the next output gets other memory. Its shape may
    /// change, as that of a cache that grows by Concat does.
    kCarry,
    /// Both are one buffer, which the model updates in place. Refused unless the operator allows
    /// it, and nothing else reads the input.
    kShare,
  };

  std::string input;
  std::string output;
  Mode mode = Mode::kCarry;
};

struct BindingOptions {
  std::vector<StateLink> state = {};
  /// Which outputs to compute, in this order. By default all.
  std::vector<std::string> outputs = {};
  /// For how many sets of input shapes buffers are kept. On the CPU the least recently used goes. A
  /// CUDA graph cannot be let go of, so further shapes run without one.
  size_t max_shapes = 8;
  /// Where outputs go. By default, where the session computes.
  std::optional<Place> output_place = std::nullopt;
};

struct RunOptions {
  /// Writes over the results of an earlier run with these shapes even if they are still held.
  bool reuse_outputs = false;
  /// If false, this run neither captures nor replays a CUDA graph.
  bool use_graph = true;
  /// If false, a run on CUDA may return before its work is done. See Binding::synchronize().
  bool synchronize = true;
};

struct BindingStatistics {
  uint64_t runs = 0;
  /// Sets of input shapes that are cached now, and runs that found none for theirs.
  size_t cached_shapes = 0;
  uint64_t misses = 0;
  /// Buffers that were allocated by the binding, and outputs that were left to the runtime.
  uint64_t allocations = 0;
  uint64_t runtime_allocations = 0;
  /// Runs that captured or replayed a CUDA graph.
  uint64_t graph_runs = 0;
};

/// The outputs of one run. While this, a copy of it or a copy of one of its arrays lives, they stay
/// as they are, unless `reuse_outputs` or StateLink::Mode::kShare asks otherwise.
class Results {
 public:
  Results() = default;

  size_t size() const noexcept;
  /// These throw ArgumentError if there is no such output; array() also if it is no tensor.
  const Datum& operator[](size_t index) const;
  const Datum& operator[](std::string_view name) const;
  const Array& array(size_t index = 0) const;
  const Array& array(std::string_view name) const;

  struct Slot;

 private:
  friend class Binding;
  std::shared_ptr<const Slot> slot_;
};

/// Runs a session again and again without allocating or copying. The shapes of the outputs are
/// worked out from those of the inputs, and memory that nothing holds any more is used again.
///
/// One thread at a time may use it. A session may have any number of them.
class Binding {
 public:
  /// Throws ArgumentError for an unknown name, and for state that cannot be linked, with the cause.
  explicit Binding(Session session, const BindingOptions& options = {});
  Binding(Binding&&) noexcept;
  Binding& operator=(Binding&&) noexcept;
  ~Binding();

  const Session& session() const noexcept;
  /// The names of the results, in order.
  const std::vector<std::string>& output_names() const noexcept;

  /// An input is read at each run, from the memory that it is in, which is kept alive until it is
  /// bound again. Strings, and an input of at most 1 KiB whose address has changed, are copied from
  /// there at each run. For state, this sets the value that the next run starts from; shared state
  /// is then written to. Throws ArgumentError, and changes nothing, for a wrong name, type or
  /// shape.
  void bind(std::string_view name, const Array& array);
  void bind(std::string_view name, const Datum& datum);
  /// By position in Session::inputs().
  void bind(size_t index, const Array& array);
  void bind(size_t index, const Datum& datum);
  /// Lets go of an input. One that has a default has that again.
  void unbind(std::string_view name);

  /// Throws ArgumentError if an input is missing, or if two disagree on a named size; else
  /// RuntimeError. Carried state is then as it was.
  Results run(const RunOptions& options = {});
  /// Binds these first.
  Results run(const Feeds& inputs, const RunOptions& options = {});

  /// Waits for the runs that did not.
  void synchronize();
  /// A copy of an array at another place: the CPU, or the session's.
  Array copy_to(const Array& array, Place place) const;

  BindingStatistics statistics() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace onnxkit::runtime
