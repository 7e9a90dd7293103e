#include "passes/rules/rules.h"

namespace onnxkit {

void add_fusion_rules(std::vector<Rule>& /*rules*/) {}

}  // namespace onnxkit
