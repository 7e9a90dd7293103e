#pragma once

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "onnxkit/runtime/inputs.h"

namespace onnxkit::cli {

/// The arguments that say what a model is run on.
class InputArguments {
 public:
  /// --inputs and --seed, then --dim and --input-shape unless the verb has those already.
  void declare(Arguments& arguments, bool with_sizes = true);

  bool has_files() const noexcept { return !files_.empty(); }
  std::vector<runtime::InputFile> files(const Model& model) const;
  runtime::InputOptions& options() noexcept { return options_; }

  /// What the files hold.
  Feeds load(const Model& model) const;
  /// That, and the rest made up. Their names are added to `generated`, in the model's order. For a
  /// quantized model, real numbers are converted.
  Feeds complete(const Model& model, std::vector<std::string>* generated = nullptr) const;

 private:
  std::vector<std::string> files_;
  runtime::InputOptions options_;
};

/// Calls `run`. If ONNX Runtime fails in it, the error also says which inputs were made up.
void explain_failure(const std::vector<std::string>& generated, const std::function<void()>& run);

}  // namespace onnxkit::cli
