#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "fixed/builder_state.h"
#include "fixed/lowering/assembly.h"
#include "fixed/lowering/lowering.h"
#include "fixed/lowering/masks.h"
#include "passes/dim_writer.h"

namespace onnxkit::fixed {

/// The strongest attention mask that a value may hold. Neither kind is ever clamped.
enum class Mask : uint8_t {
  kNone,
  /// Such as -10000, which is scaled as it is.
  kFinite,
  /// Its infinities have become the mask's limit.
  kInfinite,
};

/// A value of the quantized model.
struct Slot {
  Value* value = nullptr;
  Operand operand;
  Mask mask = Mask::kNone;
  /// Whether every layer before it is.
  bool is_proven = true;
};

/// The largest real number that a range at S^power stands for.
double real_magnitude(const Range& range, const Scheme& scheme, int power);

/// A layer, while it is written.
class Draft final : public Builder {
 public:
  struct Output {
    Term term;
    /// Its name, shape and power. The rest is the term's.
    Operand operand;
    Mask mask = Mask::kNone;
  };

  explicit Draft(BuilderAccess::State& state) : Builder(state), state_(state) {}

  BuilderAccess::State& state() const noexcept { return state_; }
  /// Makes it an input, unless it is one already.
  Term read(const Slot& slot, std::string_view role);

  LayerInfo info;
  std::vector<Slot> inputs;
  std::vector<Output> outputs;

 private:
  BuilderAccess::State& state_;
  std::vector<Term> input_terms_;
};

/// What stands for each value of the float model so far, and the layers that compute it.
class Translation {
 public:
  Translation(const Model& source, const LoweringOptions& lowering_options);

  /// Writes a layer by calling `write`, and adds it. Returns its outputs.
  std::vector<Slot> add_layer(std::string name, std::string op,
                              const std::function<void(Draft&)>& write);

  void bind(const Value& source, Slot slot) { slots_.insert_or_assign(&source, std::move(slot)); }
  /// Null for a constant, and for an output of a node that could not be lowered.
  const Slot* find(const Value& source) const;

  /// A real value at S^power, with a Rescale layer or a scaled constant if that is new, or any
  /// other as it is. `takes_infinity` is for a constant. Throws Unsupported if that does not fit.
  Slot at_power(const Value& source, int power, bool takes_infinity = false);
  /// A new initializer. Floats are scaled, and int64 is at that scale already. Throws Unsupported.
  Slot add_constant(const std::string& name, const Tensor& tensor, int power, bool takes_infinity);

  /// One warning for each scale, of all the constants that became 0 at it.
  void warn_of_lost_constants();

  const LoweringOptions& options;
  const MaskPaths masks;
  const int64_t mask_limit;
  Assembly assembly;
  SizeLimits size_limits;
  QuantizeResult result;

 private:
  Slot constant_at(const Value& source, int power, bool takes_infinity);
  Slot rescaled(const Value& source, const Slot& slot, int power);
  void declare(Value& value, const Operand& operand);

  DimWriter write_dim_;
  HashMap<const Value*, Slot> slots_;
  // By the value, the power, and whether infinities were replaced.
  std::map<std::tuple<const Value*, int, bool>, Slot> converted_;
  HashSet<const Value*> named_constants_;
  // Quoted names, by the power.
  std::map<int, std::vector<std::string>> lost_constants_;
};

}  // namespace onnxkit::fixed
