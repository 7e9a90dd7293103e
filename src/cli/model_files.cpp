#include "cli/model_files.h"

#include <unistd.h>

#include <set>

#include "cli/process.h"
#include "cli/progress_bar.h"
#include "cli/standard_streams.h"
#include "cli/targets.h"
#include "format/format_names.h"
#include "format/safetensors/weights.h"
#include "onnxkit/format/io.h"
#include "onnxkit/ir/traversal.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

void declare_format(Arguments& arguments, const std::string& name, std::optional<Format>& format) {
  arguments.option(name, "FORMAT", "protobuf, onnxtxt, json or textproto (default: by extension)",
                   [&format](const std::string& text) {
                     try {
                       format = format_named(text);
                     } catch (const ArgumentError& error) {
                       throw UsageError(error.what());
                     }
                   });
}

}  // namespace

void ModelInput::declare(Arguments& arguments) {
  reads_standard_input_ = arguments.reads_standard_input();
  arguments.section("READING");
  arguments.path("IN", file_.path, "The model to read, or - for standard input");
  declare_format(arguments, "--input-format", options_.format);
  arguments.option("--data-dir", "DIR", "Where its data files are (default: the folder of IN)",
                   [this](const std::string& text) {
                     require(text, "a folder");
                     options_.data_dir = text;
                   });
  arguments.repeated("--trust-dir", "DIR", "Let data files lie in this folder too",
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
  if (is_standard_stream(file_.path)) {
    model_ = load_standard_input(options_, file_);
  } else {
    LoadOptions options = options_;
    // The format and the folder were then given for that model, which has no name to tell them.
    if (reads_standard_input_ && *reads_standard_input_) {
      options.format.reset();
      options.data_dir.reset();
    }
    model_ = onnxkit::load(file_.path, options);
    std::error_code gone;  // The model has its file open, and no longer needs the name.
    const auto bytes = std::filesystem::file_size(file_.path, gone);
    file_.bytes = gone ? 0 : bytes;
  }
  // The imports follow the graph in the file, so a cut between the two leaves a well-formed
  // message.
  if (model_->ir_version >= 3 && model_->graph().opset_imports().empty()) {
    throw FormatError(
        strformat("cannot read {}: it imports no opset, so it is truncated or unfinished",
                  quote(file_.path.native())));
  }
  return *model_;
}

ModelInput ModelInput::load_other(const std::filesystem::path& path) const {
  require(path, "OTHER");
  ModelInput other;
  other.file_.path = path;
  other.options_ = options_;
  other.reads_standard_input_ = reads_standard_input_;
  other.load();
  return other;
}

void ModelInput::protect_from(const std::filesystem::path& target, std::string_view option) const {
  if (target.empty()) return;
  refuse_to_replace(target, option, file_.path, "the model");
  std::set<std::string> data_files;
  const auto note = [&](const Tensor* tensor) {
    if (tensor && tensor->external()) data_files.insert(tensor->external()->location);
  };
  for_each_tensor(*model_, [&](const Tensor& tensor) {
    note(&tensor);
    if (const SparseData* sparse = tensor.sparse()) {
      note(sparse->values.get());
      note(sparse->indices.get());
    }
  });
  const std::filesystem::path folder = options_.data_dir.value_or(file_.path.parent_path());
  for (const std::string& name : data_files) {
    refuse_to_replace(target, option, folder / name, "the model's data");
  }
}

Status refuse(std::string_view verb, const ModelInput& input, std::string_view cause,
              Status status) {
  Console::error(strformat("cannot {} {}, so nothing was written: {}", verb,
                           quote(input.file().path.native()), cause));
  return status;
}

void ModelOutput::declare(Arguments& arguments) {
  arguments.section("WRITING");
  arguments.path("OUT", path_, "The model to write, which may be IN, or - for standard output");
  declare_format(arguments, "--output-format", format_);
  data_.declare(arguments);
}

std::filesystem::path ModelOutput::data_path() const {
  const std::string name = data_.options(path_).data_name;
  return name.empty() ? "" : path_.parent_path() / name;
}

void ModelOutput::check() const {
  require(path_, "OUT");
  const Format format = format_ ? *format_ : format_of(path_);
  if (!format_ && safetensors::is_file_name(path_.filename().native())) {
    throw UsageError(
        "a safetensors file holds no graph; name a model for OUT, and give --safetensors");
  }
  data_.options(path_);
  data_.protect_checkpoint(path_);
  if (!is_standard_stream(path_)) return;
  if (format == Format::kBinary && isatty(STDOUT_FILENO) != 0) {
    throw UsageError(
        "a binary model is not written to a terminal; redirect it, or give --output-format");
  }
  Console::send_results_to_stderr();
}

report::SavedFile ModelOutput::save(const Model& model, const Console& console) const {
  SaveResult result;
  {
    // A stream has nothing to clean up, and a full pipe must not hold an interruption up.
    const bool is_stream = is_standard_stream(path_);
    std::optional<DeferInterrupts> defer;
    if (!is_stream) defer.emplace();
    ProgressBar bar(console, "Saving");
    SaveOptions options = data_.options(path_);
    options.format = format_;
    options.progress = [&](const SaveProgress& progress) {
      DeferInterrupts::check();
      if (!is_stream) bar.update(progress.bytes_written, progress.bytes_total);
    };
    result =
        is_stream ? save_to_standard_output(model, options) : onnxkit::save(model, path_, options);
  }
  for (const std::string& warning : result.warnings) Console::warn(warning);
  data_.explain(result, console);
  return {path_, std::move(result)};
}

}  // namespace onnxkit::cli
