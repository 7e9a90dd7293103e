#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/arguments.h"
#include "cli/console.h"
#include "onnxkit/format/options.h"

namespace onnxkit::cli {

/// The options that say where the weights of a written model go.
class DataArguments {
 public:
  void declare(Arguments& arguments);

  /// For a model at `path`. Throws UsageError for options that contradict each other.
  SaveOptions options(const std::filesystem::path& path) const;
  /// Throws IoError if --safetensors would replace weights that are not those of the model there.
  void protect_checkpoint(const std::filesystem::path& path) const;
  /// Tells which data files were written and why, and which are no longer needed.
  void explain(const SaveResult& result, const Console& console) const;

 private:
  /// The option, if any, that makes no sense without a data file.
  std::string_view wants_data_file() const;

  SaveOptions options_;
  std::optional<ExternalDataMode> mode_;
  bool safetensors_ = false;
};

}  // namespace onnxkit::cli
