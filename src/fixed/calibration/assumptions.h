#pragma once

#include <map>
#include <string>
#include <vector>

#include "fixed/lowering/lowering.h"

namespace onnxkit::fixed {

/// What the bounds take for granted about the inputs.
struct Assumptions {
  std::map<std::string, Interval> input_ranges;
  std::map<std::string, int64_t> max_sizes;
};

/// From the options, and for the rest from their calibration data, which must fit the model.
/// Throws ArgumentError for a NaN in it, and for an infinite range of what is no mask.
Assumptions gather_assumptions(const Model& prepared, const QuantizeOptions& options);

/// A warning for each that the calibration data breaks. A mask counts as the model takes it.
std::vector<std::string> find_broken_assumptions(const Model& prepared,
                                                 const QuantizeOptions& options,
                                                 const QuantizeResult& result);

/// Takes out of `result` the sizes and the ranges of integers that only the data suggested and that
/// no bound depends on, such as the size of a batch. It lowers the model once more for each.
void drop_idle_assumptions(const Model& prepared, const QuantizeOptions& options,
                           LoweringOptions lowering, QuantizeResult& result);

}  // namespace onnxkit::fixed
