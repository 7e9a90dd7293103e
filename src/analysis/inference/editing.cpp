// The engine's part in following a graph that is being edited.

#include <algorithm>

#include "analysis/inference/engine.h"

namespace onnxkit {
namespace {

int definiteness(const Expr& size) {
  if (size.is_unknown()) return 0;
  return size.is_number() ? 3 : size.is_resolved() ? 2 : 1;
}

}  // namespace

void InferenceEngine::start() {
  records_gaps_ = false;
  declare_interface();
}

void InferenceEngine::refine(const Value& value, const Fact& other) {
  Fact own = fact(value);
  if (&fact(value) == &other || own.container || other.container || own.constant) return;
  const auto merge = [&](std::optional<Dims>& sizes, const std::optional<Dims>& known) {
    if (!sizes) sizes = known;
    if (!known || sizes->size() != known->size()) return;
    for (size_t i = 0; i < sizes->size(); ++i) {
      Expr& size = (*sizes)[i];
      const Expr offered = sizes_.simplify((*known)[i]);
      size = sizes_.simplify(size);
      if (definiteness(offered) >= definiteness(size)) size = offered;
    }
  };
  if (!own.has_type()) own.dtype = other.dtype;
  merge(own.shape, other.shape);
  if (own.denominator == 1 && other.denominator == 1) merge(own.values, other.values);
  bind(value, std::move(own), kNoGap);
}

void InferenceEngine::forget(const Value& value) {
  Entry* entry = entries_.find(&value);
  if (!entry || !entry->fact) return;
  SharedFact& shared = *std::exchange(*entry, {}).fact;
  if (--shared.holders > 0 || !shared.constant) return;
  distinct_facts_.erase(&shared);
  static_cast<Fact&>(shared) = Fact();
}

bool InferenceEngine::is_outdated(const Value& value) const {
  const auto changes = [&](const Expr& size) {
    return !size.is_number() && !size.is_unknown() && sizes_.simplify(size) != size;
  };
  const Fact& known = fact(value);
  return (known.shape && std::ranges::any_of(*known.shape, changes)) ||
         (known.values && std::ranges::any_of(*known.values, changes));
}

}  // namespace onnxkit
