#include "passes/rules/rules.h"

namespace onnxkit {

void add_arithmetic_rules(std::vector<Rule>& /*rules*/) {}

}  // namespace onnxkit
