#pragma once

#include <filesystem>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/data_options.h"
#include "cli/status.h"
#include "onnxkit/format/options.h"
#include "onnxkit/ir/model.h"
#include "report/reports.h"

// The arguments that every verb reads and writes models with.

namespace onnxkit::cli {

class ModelInput {
 public:
  /// IN, and the options for loading.
  void declare(Arguments& arguments);
  LoadOptions& options() noexcept { return options_; }

  /// The model lives as long as this object.
  Model& load();
  /// Loads another model with the same options and checks.
  ModelInput load_other(const std::filesystem::path& path) const;
  /// Throws UsageError if `target`, which `option` gave, is the loaded model or one of its data
  /// files.
  void protect_from(const std::filesystem::path& target, std::string_view option) const;
  Model& model() const noexcept { return *model_; }
  const report::LoadedFile& file() const noexcept { return file_; }

 private:
  report::LoadedFile file_;
  LoadOptions options_;
  std::shared_ptr<const bool> reads_standard_input_;
  Ref<Model> model_;
};

/// Says why `verb` could make nothing of the input, whose name the library does not know. Returns
/// `status`.
Status refuse(std::string_view verb, const ModelInput& input, std::string_view cause,
              Status status);

class ModelOutput {
 public:
  /// OUT, and the options for saving.
  void declare(Arguments& arguments);

  bool is_given() const noexcept { return !path_.empty(); }
  const std::filesystem::path& path() const noexcept { return path_; }
  /// Where --data-name or --safetensors puts the data file; empty without them.
  std::filesystem::path data_path() const;
  /// Refuses what is sure to fail, before any long work. If the model goes to standard output,
  /// results go to standard error from here on.
  void check() const;

  /// Shows progress, can be interrupted, and tells the user about a data file and any warnings.
  report::SavedFile save(const Model& model, const Console& console) const;

 private:
  std::filesystem::path path_;
  std::optional<Format> format_;
  DataArguments data_;
};

}  // namespace onnxkit::cli
