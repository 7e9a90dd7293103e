#include "cli/model_files.h"

#include <bit>

#include "cli/process.h"
#include "cli/progress_bar.h"
#include "onnxkit/format/io.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

ExternalDataMode parse_external_data_mode(std::string_view text) {
  if (text == "auto") return ExternalDataMode::kAuto;
  if (text == "always") return ExternalDataMode::kAlways;
  if (text == "never") return ExternalDataMode::kNever;
  throw UsageError(quote(text) + " is not one of auto, always and never");
}

uint64_t parse_alignment(std::string_view text) {
  const uint64_t alignment = parse_size(text);
  if (!std::has_single_bit(alignment)) throw UsageError(quote(text) + " is not a power of two");
  return alignment;
}

std::string explain_data_file(const SaveResult& result, ExternalDataMode mode) {
  std::string_view reason = "the input keeps tensors in a data file";
  if (result.too_large_for_one_file) reason = "one ONNX file cannot pass 2 GiB";
  if (mode == ExternalDataMode::kAlways) reason = "of --external-data always";
  const size_t count = result.external_tensor_count;
  return strformat("{} {} in {} ({}), because {}; keep that file with the model",
                   report::format_count(count), count == 1 ? "tensor is" : "tensors are",
                   quote(result.data_path.native()), report::format_bytes(result.data_bytes),
                   reason);
}

}  // namespace

void ModelInput::declare(Arguments& arguments) {
  arguments.section("READING");
  arguments.path("IN", file_.path, "The model to read: .onnx, or .onnxtxt for text");
  arguments.repeated("--trust-dir", "DIR", "Let links to data files lead into this folder",
                     [this](const std::string& text) {
                       require(text, "a folder");
                       options_.trusted_dirs.emplace_back(text);
                     });
  arguments.flag("--allow-hard-links", options_.allow_hard_links,
                 "Accept data files that have hard links");
}

Model& ModelInput::load() {
  require(file_.path, "IN");
  add_mapped_input(file_.path);
  model_ = onnxkit::load(file_.path, options_);
  // The imports follow the graph in the file, so a cut between the two leaves a well-formed
  // message.
  if (model_->ir_version >= 3 && model_->graph().opset_imports().empty()) {
    throw FormatError(
        strformat("cannot read {}: it imports no opset, so it is truncated or unfinished",
                  quote(file_.path.native())));
  }
  std::error_code gone;  // The model has its file open, and no longer needs the name.
  const auto bytes = std::filesystem::file_size(file_.path, gone);
  file_.bytes = gone ? 0 : bytes;
  return *model_;
}

ModelInput ModelInput::load_other(const std::filesystem::path& path) const {
  require(path, "OTHER");
  ModelInput other;
  other.file_.path = path;
  other.options_ = options_;
  other.load();
  return other;
}

void ModelOutput::declare(Arguments& arguments) {
  arguments.section("WRITING");
  arguments.path("OUT", path_, "The model to write, which may be IN");
  arguments.option(
      "--external-data", "WHEN", "auto (if IN has some, or past 2 GiB), always or never",
      [this](const std::string& text) { options_.external_data = parse_external_data_mode(text); });
  arguments.option("--data-name", "NAME", "The data file's name (default: OUT.data)",
                   [this](const std::string& text) { options_.data_name = text; });
  arguments.option(
      "--size-threshold", "SIZE",
      strformat("The smallest tensor to go there (default: {})", options_.size_threshold),
      [this](const std::string& text) { options_.size_threshold = parse_size(text); });
  arguments.option("--alignment", "SIZE", "A power of two that divides each offset there",
                   [this](const std::string& text) { options_.alignment = parse_alignment(text); });
}

std::filesystem::path ModelOutput::data_path() const {
  return options_.data_name.empty() ? "" : path_.parent_path() / options_.data_name;
}

void ModelOutput::check() const {
  require(path_, "OUT");
  format_of(path_);
}

report::SavedFile ModelOutput::save(const Model& model, const Console& console) const {
  SaveResult result;
  {
    const DeferInterrupts defer;
    ProgressBar bar(console, "Saving");
    SaveOptions options = options_;
    options.progress = [&](const SaveProgress& progress) {
      DeferInterrupts::check();
      bar.update(progress.bytes_written, progress.bytes_total);
    };
    result = onnxkit::save(model, path_, options);
  }
  for (const std::string& warning : result.warnings) Console::warn(warning);
  if (!result.data_path.empty()) console.note(explain_data_file(result, options_.external_data));
  return {path_, std::move(result)};
}

}  // namespace onnxkit::cli
