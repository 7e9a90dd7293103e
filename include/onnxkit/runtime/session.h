#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/runtime/library.h"
#include "onnxkit/tensor/array.h"

namespace onnxkit::runtime {

struct Provider {
  /// "CUDAExecutionProvider", or for short "cuda", in any case.
  std::string name;
  std::map<std::string, std::string> options = {};
};

/// How much ONNX Runtime optimizes the graph itself.
enum class GraphOptimization : uint8_t { kNone, kBasic, kExtended, kAll };

struct SessionOptions {
  /// In order of preference. Nodes that none of them has run on the CPU. One that cannot be started
  /// is an error.
  std::vector<Provider> providers = {};
  /// Within a node, and across nodes. 0 lets ONNX Runtime choose.
  int intra_op_threads = 0;
  int inter_op_threads = 0;
  GraphOptimization optimization = GraphOptimization::kAll;
  /// ONNX Runtime's configuration entries, such as "session.intra_op.allow_spinning".
  std::map<std::string, std::string> config = {};
  /// Libraries of custom operators.
  std::vector<std::filesystem::path> operator_libraries = {};
  /// A cudaStream_t of the caller's for the CUDA provider to run on. It must outlive the session.
  void* cuda_stream = nullptr;
  /// Lets a Binding capture CUDA graphs. Session::run() never does.
  bool cuda_graphs = false;
  /// For a session that is made from a path.
  LoadOptions load = {};
};

/// An input or an output, as the model declares it.
struct Port {
  std::string name;
  Ref<Type> type;
  /// Null if the rank is not declared.
  Ref<Shape> shape;
  /// For an input: whether it has an initializer, and so need not be given.
  bool has_default = false;
};

/// A model that is ready to run. Copies share it, and may run at the same time.
class Session {
 public:
  /// These throw UnavailableError and RuntimeError, and what load() throws. The model may be of any
  /// size. Later edits of it do not affect the session.
  explicit Session(const std::filesystem::path& path, const SessionOptions& options = {});
  explicit Session(const Model& model, const SessionOptions& options = {});

  std::span<const Port> inputs() const noexcept;
  std::span<const Port> outputs() const noexcept;
  /// These throw ArgumentError with the nearest name.
  size_t input_index(std::string_view name) const;
  size_t output_index(std::string_view name) const;

  /// Their full names, with the CPU's last.
  const std::vector<std::string>& providers() const noexcept;
  /// Where the first provider keeps its tensors.
  Place place() const noexcept;

  /// Gives the outputs that are named, or all, on the CPU and in memory of their own. The inputs
  /// are not copied. Throws ArgumentError for one that is missing, unknown, or of the wrong type or
  /// shape.
  std::vector<Datum> run(const Feeds& inputs, Span<std::string> outputs = {}) const;

  struct State;
  /// For the library's own use.
  const std::shared_ptr<const State>& state() const noexcept { return state_; }

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace onnxkit::runtime
