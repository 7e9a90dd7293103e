#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/fixed/handler.h"
#include "onnxkit/fixed/range.h"
#include "onnxkit/fixed/scheme.h"

namespace onnxkit::fixed {

/// The model cannot be quantized as asked. The message lists every cause that was found.
class QuantizeError : public Error {
 public:
  using Error::Error;
};

/// Real numbers, both ends included.
struct Interval {
  double lower = 0;
  double upper = 0;

  bool operator==(const Interval&) const = default;
};

struct QuantizeOptions {
  Scheme scheme = {};
  /// Takes the smallest exponent that meets `max_error`, in place of the scheme's.
  bool auto_exponent = false;
  /// The largest difference from the float model that an output may show on the calibration data.
  std::optional<double> max_error = std::nullopt;
  /// Names of nodes whose product stays at S².
  std::vector<std::string> no_rescale = {};

  /// Keeps the float types of the inputs and outputs, and converts them in the model.
  bool float_io = false;
  /// Puts each layer's operators in the main graph, with no functions.
  bool inline_layers = false;

  /// What the bounds assume of an input: its entry here, else `input_range` if it is a float, else
  /// the range of the calibration data with 0. Only an attention mask's may be infinite.
  std::map<std::string, Interval> input_ranges = {};
  std::optional<Interval> input_range = std::nullopt;
  /// What they assume of a named dimension: its entry here, else its largest size in the
  /// calibration data.
  std::map<std::string, int64_t> max_sizes = {};
  /// Inputs of the float model, one set for each run.
  std::vector<Feeds> calibration = {};

  /// Clamps each layer's result where its bound would grow past a cap: `cap`, else `headroom` times
  /// the largest magnitude on the calibration data, and at least `headroom`.
  bool saturate = false;
  double headroom = 8;
  std::optional<double> cap = std::nullopt;
  /// Fails unless every layer is proven.
  bool require_proof = false;

  /// These come before the registered and the built-in ones.
  std::vector<Handler> handlers = {};
  /// Called between steps of the work. It may throw to stop it.
  std::function<void()> checkpoint = {};
};

/// What is known about overflow in a layer.
enum class Verdict : uint8_t {
  /// No value in it, or in a layer before it, passes `max_bits` for any input that meets the
  /// assumptions.
  kProven,
  /// There is no proof, and none did on the calibration data.
  kObserved,
  kUnknown,
};

/// "proven", "observed" or "unknown".
std::string_view to_string(Verdict verdict) noexcept;

/// An input or an output of a layer.
struct Operand {
  /// In the quantized model.
  std::string name;
  DataType dtype = DataType::kInt64;
  std::optional<Dims> shape;
  /// It is at scale S^power; 0 for what is no real number in fixed point.
  int power = 0;
  Range range;
  /// The content of an initializer; else null.
  Ref<Tensor> constant;
  /// For an input: its name in the node's schema, such as "W", or the role of a parameter.
  std::string role;
};

/// What became of an input of a node of the float model.
struct Argument {
  /// Its name in the node's schema.
  std::string role;
  /// Its position among the layer's inputs, which hold each value once, in any order.
  std::optional<size_t> input = std::nullopt;
  /// If it is none of them, and a constant of up to 64 elements, such as axes: its content in the
  /// float model.
  Ref<Tensor> constant = nullptr;
};

struct LayerInfo {
  /// Of its node, and unique.
  std::string name;
  /// The operator in the float model, or one of "Rescale", "ToFixed" and "ToReal".
  std::string op;
  /// The version of its domain there, which `attrs` and `arguments` follow; 0 for those three.
  int64_t opset = 0;
  std::vector<Ref<Attr>> attrs;
  std::vector<Argument> arguments;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  /// Whether it deals only in indices, shapes and bools. It then has no verdict of its own.
  bool is_index = false;
  /// What its result is divided by at the end; 1 if it is not rescaled.
  int64_t rescale = 1;
  /// The magnitude that its result is clamped to after that, as an integer.
  std::optional<int64_t> clamp;

  /// Holds for all the data in it, accumulators included.
  Range peak = Range::of(0);
  Verdict verdict = Verdict::kUnknown;
  /// On the calibration data: the bits of the widest value in it, and the largest difference
  /// between its real outputs and the float model's.
  std::optional<int> observed_bits;
  std::optional<double> error;
};

struct QuantizeResult {
  Ref<Model> model;
  /// With the exponent that was chosen.
  Scheme scheme;
  /// In the order of the graph.
  std::vector<LayerInfo> layers;
  /// What the bounds assume.
  std::map<std::string, Interval> input_ranges;
  std::map<std::string, int64_t> max_sizes;
  /// The largest difference of a real output from the float model's, on the calibration data.
  std::optional<double> error;
  /// Escaped.
  std::vector<std::string> warnings;

  /// Whether every layer is.
  bool is_proven() const noexcept;
};

/// Makes an integer model, and leaves `model` as it is. The weights are scaled as they are saved.
///
/// Throws ArgumentError for wrong options, and QuantizeError. Measuring errors needs ONNX Runtime.
QuantizeResult quantize(const Model& model, const QuantizeOptions& options = {});

/// Reads calibration data from a .npz or .npy file, and cuts it into runs that the model accepts.
/// Throws ArgumentError for data that does not fit the model, and what load_arrays() throws.
std::vector<Feeds> load_calibration(const Model& model, const std::filesystem::path& path);
/// The same for arrays in memory.
std::vector<Feeds> split_calibration(const Model& model, const Feeds& data);

/// Writes the layers as JSON, replacing the file atomically. Throws IoError.
void export_layers(const QuantizeResult& result, const std::filesystem::path& path,
                   const std::function<void()>& checkpoint = {});

}  // namespace onnxkit::fixed
