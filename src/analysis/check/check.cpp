#include "onnxkit/analysis/check.h"

#include <algorithm>
#include <iterator>

#include "analysis/check/parts.h"

namespace onnxkit {

std::vector<Problem> check(const Model& model, const CheckOptions& options) {
  std::vector<Problem> problems;
  checking::Reporter reporter(model, problems);
  checking::check_header(reporter);
  std::ranges::move(check_structure(model), std::back_inserter(problems));
  checking::check_contents(reporter, options);
  if (options.types_and_shapes) checking::check_inferred(reporter);
  return problems;
}

size_t count_errors(const std::vector<Problem>& problems) noexcept {
  return std::ranges::count(problems, Severity::kError, &Problem::severity);
}

}  // namespace onnxkit
