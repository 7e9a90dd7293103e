#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/fixed/scheme.h"
#include "onnxkit/format/arrays.h"
#include "onnxkit/support/error.h"

namespace onnxkit::fixed {

/// The true value of some arithmetic does not fit in the model's `max_bits`.
class OverflowError : public Error {
 public:
  OverflowError(const std::string& message, std::string layer)
      : Error(message), layer_(std::make_shared<const std::string>(std::move(layer))) {}

  /// Not escaped.
  const std::string& layer() const noexcept { return *layer_; }

 private:
  std::shared_ptr<const std::string> layer_;
};

/// One layer, just after it has run. The arrays may be kept, and must not be written to.
struct LayerTrace {
  std::string_view name;
  /// The width, with the sign, of its widest int64 output or result of arithmetic.
  int bits = 1;
  /// By their names in the model.
  std::vector<NamedDatum> outputs;
  /// The dividend, quotient and remainder of each rescale, named as in a witness.
  std::vector<NamedDatum> divisions;
};

struct EngineOptions {
  /// 0 takes every processor. The results do not depend on it.
  size_t threads = 0;
};

/// Runs a quantized model on onnxkit's own kernels, as its function bodies say, and checks every
/// sum and product for overflow. Copies share the model, and may run at the same time.
class Engine {
 public:
  /// Later edits of the model do not affect it. Throws ArgumentError for a model that is not in
  /// fixed point, or that has an operator without a kernel.
  explicit Engine(const Model& model, const EngineOptions& options = {});

  const Description& description() const noexcept;

  /// Gives all the outputs, in order. A real input may be given as floats, which go through
  /// to_fixed(). Throws OverflowError, and ArgumentError for inputs that the model cannot run on.
  std::vector<NamedDatum> run(const Feeds& inputs,
                              const std::function<void(const LayerTrace&)>& observe = {}) const;

  /// Runs it, and gives the inputs and then each layer's divisions and outputs.
  std::vector<NamedDatum> witness(const Feeds& inputs) const;

 private:
  struct Program;

  std::shared_ptr<const Program> program_;
};

}  // namespace onnxkit::fixed
