#include "cli/html_output.h"

#include <set>
#include <string>

#include "cli/process.h"
#include "cli/targets.h"
#include "onnxkit/ir/traversal.h"
#include "support/staged_file.h"

namespace onnxkit::cli {

void HtmlOutput::declare(Arguments& arguments) {
  arguments.option("--report", "FILE", "Also write the result as one page, to a .html",
                   [this](const std::string& text) { require_extension(path_ = text, ".html"); });
}

void HtmlOutput::check(const ModelInput& input) const {
  if (!is_given()) return;
  const std::filesystem::path& model_path = input.file().path;
  refuse_to_replace(path_, "--report", model_path, "the model");
  std::set<std::string> data_files;
  const auto note = [&](const Tensor* tensor) {
    if (tensor && tensor->external()) data_files.insert(tensor->external()->location);
  };
  for_each_tensor(input.model(), [&](const Tensor& tensor) {
    note(&tensor);
    if (const SparseData* sparse = tensor.sparse()) {
      note(sparse->values.get());
      note(sparse->indices.get());
    }
  });
  for (const std::string& name : data_files) {
    refuse_to_replace(path_, "--report", model_path.parent_path() / name, "the model's data");
  }
  check_writable(path_);
}

void HtmlOutput::check(const ModelOutput& output) const {
  refuse_to_replace(path_, "--report", output.path(), "the result");
  refuse_to_replace(path_, "--report", output.data_path(), "the result's data");
}

void HtmlOutput::write(std::string_view page) const {
  const DeferInterrupts defer;
  StagedFile file(path_);
  file.sink().write(to_bytes(page));
  file.commit();
}

}  // namespace onnxkit::cli
