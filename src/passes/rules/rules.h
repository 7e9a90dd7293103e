#pragma once

#include <vector>

#include "onnxkit/passes/rewriter.h"

// Each family has a folder, with a file that lists its rules in the order in which they are tried.

namespace onnxkit {

inline constexpr bool kRounds = true;
inline constexpr bool kOnRequest = false;

void add_folding_rules(std::vector<Rule>& rules);
void add_control_flow_rules(std::vector<Rule>& rules);
void add_layout_rules(std::vector<Rule>& rules);
void add_size_rules(std::vector<Rule>& rules);
void add_fusion_rules(std::vector<Rule>& rules);
void add_arithmetic_rules(std::vector<Rule>& rules);

}  // namespace onnxkit
