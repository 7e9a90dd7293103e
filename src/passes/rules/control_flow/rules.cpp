#include "passes/rules/rules.h"

namespace onnxkit {

void add_control_flow_rules(std::vector<Rule>& /*rules*/) {}

}  // namespace onnxkit
