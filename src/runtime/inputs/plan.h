#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/inference/engine.h"
#include "onnxkit/runtime/inputs.h"

namespace onnxkit::runtime::generation {

using Sizes = std::map<std::string, int64_t, std::less<>>;

/// An input that will be fed.
struct PlannedInput {
  const Value* value = nullptr;
  /// Null if it is to be made up.
  const Datum* given = nullptr;
  /// With a symbol for each size that the model leaves open. Nothing while the rank is open.
  std::optional<Dims> dims = std::nullopt;

  /// Whether its name has that text in it, in any case.
  bool mentions(std::string_view text) const;
  bool is_mask() const { return mentions("mask"); }
  bool is_cache() const;
};

struct Plan {
  const Model& model;
  std::vector<PlannedInput> inputs = {};
  /// The value of each symbol that has one so far.
  Sizes sizes = {};

  /// Once all its symbols have a value.
  std::vector<int64_t> shape_of(const PlannedInput& input) const;
  /// The open size that only key/value caches have: how many positions they hold. Unknown if none.
  Expr cache_length() const;
  /// How many positions a call adds: the last size of the token ids. Unknown if there are none.
  Expr token_count() const;
};

/// With the sizes that are pinned, or that follow from `given`. It points into `given`.
Plan make_plan(const Model& model, const SizePins& pins, const Feeds& given);

bool mentions(std::string_view name, std::string_view lower_case_text);

/// Tells `engine` the planned shapes, then infers each node and calls `go_on` until that says no.
void infer_plan(const Plan& plan, InferenceEngine& engine, const std::function<bool()>& go_on);

/// Gives every input a rank and every symbol a value. If none are found that inference accepts,
/// they are those that got furthest.
void choose_sizes(Plan& plan, size_t variant);

}  // namespace onnxkit::runtime::generation
