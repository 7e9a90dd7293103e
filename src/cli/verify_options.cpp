#include "cli/verify_options.h"

#include "cli/console.h"
#include "cli/session_options.h"
#include "support/strings.h"

namespace onnxkit::cli {

double parse_tolerance(const std::string& text) {
  const std::optional<double> number = parse_real(text);
  if (!number || *number < 0) {
    throw UsageError(quote(text) + " is not a number from 0 up, such as 1e-3");
  }
  return *number;
}

void VerifyArguments::declare(Arguments& arguments, bool with_sizes) {
  arguments.option(
      "--rtol", "X", "The relative tolerance for floats (default: by type)",
      [this](const std::string& text) { options_.relative_tolerance = parse_tolerance(text); });
  arguments.option(
      "--atol", "X", "The absolute one (default: by type and magnitude)",
      [this](const std::string& text) { options_.absolute_tolerance = parse_tolerance(text); });
  inputs_.declare(arguments, with_sizes);
  declare_session_options(arguments, options_.session);
}

bool VerifyArguments::are_given() {
  const runtime::SessionOptions& session = options_.session;
  return options_.relative_tolerance || options_.absolute_tolerance || inputs_.has_files() ||
         inputs_.options().seed != 0 || !session.providers.empty() ||
         session.intra_op_threads != 0 || session.optimization != runtime::GraphOptimization::kNone;
}

runtime::VerifyOptions VerifyArguments::load(const Model& model) {
  runtime::VerifyOptions options = options_;
  options.generation = inputs_.options();
  if (inputs_.has_files()) options.inputs.push_back(inputs_.load(model));
  return options;
}

void warn_if_nothing_compared(const runtime::VerifyResult& result) {
  if (!result.is_same || result.has_compared_values()) return;
  Console::warn("no output could be compared by value, so the results may still differ");
}

}  // namespace onnxkit::cli
