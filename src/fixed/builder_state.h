#pragma once

#include <map>
#include <string>

#include "onnxkit/fixed/builder.h"
#include "onnxkit/ir/graph.h"
#include "support/hash_map.h"

namespace onnxkit::fixed {

/// The largest sizes of named dimensions, and those among them that a bound rests on.
struct SizeLimits {
  std::map<std::string, int64_t> known;
  std::map<std::string, int64_t> used;
  /// Numbers in the lists of all bodies so far.
  uint64_t listed = 0;
};

/// One body, while it is written.
struct Builder::State {
  State(const Scheme& model_scheme, int64_t model_opset, SizeLimits& limits)
      : scheme(model_scheme), opset(model_opset), size_limits(limits) {}

  const Scheme& scheme;
  int64_t opset;
  SizeLimits& size_limits;
  /// Only its inputs and the quotients of rescales have names.
  Ref<Graph> body = Graph::create();
  HashMap<const Value*, Range> data_ranges;
  std::map<std::pair<DataType, int64_t>, Value*> numbers;
};

struct BuilderAccess {
  using State = Builder::State;

  static Term add_input(State& state, DataType dtype, const Range& range, bool is_data,
                        Ref<Tensor> constant);
  /// Writes a number as a constant.
  static Value* value_of(Builder& builder, const Term& term) { return builder.value_of(term); }
  static Term with_range(Term term, const Range& range) {
    term.range_ = range;
    return term;
  }
  /// Holds for all the data in the body, and for 0.
  static Range peak(const State& state);
};

}  // namespace onnxkit::fixed
