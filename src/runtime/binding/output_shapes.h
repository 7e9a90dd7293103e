#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "onnxkit/ops/fact.h"
#include "onnxkit/runtime/session.h"

namespace onnxkit::runtime {

/// Nothing stands for an output that is left to the runtime.
using PredictedShape = std::optional<std::vector<int64_t>>;

/// Works out the shapes of a session's outputs from those of its inputs, assuming nothing. It keeps
/// no IR.
class OutputShapes {
 public:
  /// `model` is the session's structure. `outputs` are positions among its outputs.
  OutputShapes(Session session, const Model& model, std::vector<size_t> outputs);

  /// One for each of the outputs. Evaluates expressions; only where those do not tell, and
  /// `may_infer` is set, does it go through the model again.
  std::vector<PredictedShape> predict(std::span<const Datum> inputs, bool may_infer);
  /// Leaves an output to the runtime from now on.
  void distrust(size_t output) { standings_[output] = Standing::kNever; }

 private:
  enum class Standing : uint8_t { kOpen, kOnlyByFormula, kNever };

  // The result of one inference.
  struct Formulas {
    std::vector<std::optional<Dims>> inputs;
    std::vector<std::optional<Dims>> outputs;
    bool is_complete = true;
  };

  Formulas infer(const Model& model, int64_t least_size) const;
  Formulas infer_at(std::span<const Datum> inputs) const;
  void evaluate(const Formulas& formulas, std::span<const Datum> inputs,
                std::vector<PredictedShape>& shapes) const;

  Session session_;
  std::vector<size_t> outputs_;
  std::vector<Standing> standings_;
  Formulas always_;
  // A 0 in a Reshape's target means something else, so much is known only where no size is 0.
  Formulas unless_empty_;
};

/// Whether it is a tensor of numbers.
inline bool is_numeric(const Datum& datum) noexcept {
  return datum.kind == Datum::Kind::kTensor && datum.array.dtype() != DataType::kString;
}

/// The graph input or output that a port stands for. Throws Error if there is none.
Value& value_of_port(std::span<Value* const> values, const Port& port);

}  // namespace onnxkit::runtime
