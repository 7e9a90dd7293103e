#include "passes/rules/rules.h"

namespace onnxkit {

void add_layout_rules(std::vector<Rule>& /*rules*/) {}

}  // namespace onnxkit
