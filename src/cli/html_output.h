#pragma once

#include <filesystem>
#include <string_view>

#include "cli/arguments.h"
#include "cli/model_files.h"

namespace onnxkit::cli {

/// --report FILE.html. The checks come before the long work, and do nothing without the option.
class HtmlOutput {
 public:
  void declare(Arguments& arguments);
  bool is_given() const noexcept { return !path_.empty(); }

  /// Throws unless the page can be written, and replaces neither the loaded model nor its data.
  void check(const ModelInput& input) const;
  /// Throws UsageError if it would replace the result or its data.
  void check(const ModelOutput& output) const;

  /// Replaces the file atomically.
  void write(std::string_view page) const;

 private:
  std::filesystem::path path_;
};

}  // namespace onnxkit::cli
