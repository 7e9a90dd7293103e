#pragma once

#include "cli/arguments.h"
#include "cli/input_options.h"
#include "onnxkit/runtime/verify.h"

namespace onnxkit::cli {

/// A number from 0 up. Throws UsageError.
double parse_tolerance(const std::string& text);

/// The arguments that `verify` and `optimize --verify` share.
class VerifyArguments {
 public:
  /// `with_sizes` is false for a verb that has --dim and --input-shape already.
  void declare(Arguments& arguments, bool with_sizes);

  /// Whether any differs from its default.
  bool are_given();
  /// Reads the files of inputs, which are for `model`.
  runtime::VerifyOptions load(const Model& model);

 private:
  InputArguments inputs_;
  runtime::VerifyOptions options_;
};

/// Even --quiet shows this, since the exit status cannot.
void warn_if_nothing_compared(const runtime::VerifyResult& result);

}  // namespace onnxkit::cli
