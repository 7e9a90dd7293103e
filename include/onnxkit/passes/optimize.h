#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/analysis/problem.h"
#include "onnxkit/ir/model.h"
#include "onnxkit/passes/pass_manager.h"
#include "onnxkit/passes/rewrite.h"
#include "onnxkit/passes/shapes.h"

namespace onnxkit {

/// A built-in pass, as the command line knows it.
struct PassInfo {
  std::string_view name;
  /// One line.
  std::string_view summary;
  /// Whether optimize() runs it unless told otherwise.
  bool is_default;
};

std::span<const PassInfo> builtin_passes();

/// A built-in pass with the settings that optimize() gives it. Throws ArgumentError for an unknown
/// name, and suggests the nearest one.
std::shared_ptr<Pass> make_pass(std::string_view name);

struct OptimizeOptions {
  /// Names of passes to run in this order, repeated until nothing changes, in place of the
  /// defaults.
  std::optional<std::vector<std::string>> passes;
  /// Names of passes and of rules to leave out.
  std::vector<std::string> skip;
  /// Applied before the first pass.
  SizePins pins = {};
  RewriteOptions rewrite = {};
};

struct OptimizeResult {
  std::vector<PassStatistics> passes;
  bool changed = false;
  /// The errors that check() finds in the result, and that the input had already.
  std::vector<Problem> warnings;
  RewriteReport rewrite;
};

/// Simplifies a model in place, keeping its interface and its results.
///
/// Throws ArgumentError for an unknown pass or rule or a wrong pin, before any change. Throws
/// PassError if a pass fails, or if check() finds an error in the result that the input did not
/// have or that cannot be saved faithfully. The model must then not be used.
OptimizeResult optimize(Model& model, const OptimizeOptions& options = {});

}  // namespace onnxkit
