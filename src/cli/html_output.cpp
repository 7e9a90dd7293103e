#include "cli/html_output.h"

#include <string>

#include "cli/process.h"
#include "cli/targets.h"
#include "support/staged_file.h"

namespace onnxkit::cli {

void HtmlOutput::declare(Arguments& arguments) {
  arguments.option("--report", "FILE", "Also write the result as one page, to a .html",
                   [this](const std::string& text) { require_extension(path_ = text, ".html"); });
}

void HtmlOutput::check(const ModelInput& input) const {
  if (!is_given()) return;
  input.protect_from(path_, "--report");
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
