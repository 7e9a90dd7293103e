#include "cli/data_options.h"

#include <algorithm>
#include <bit>

#include "cli/standard_streams.h"
#include "format/safetensors/weights.h"
#include "format/unused_files.h"
#include "onnxkit/format/io.h"
#include "report/units.h"
#include "support/staged_file.h"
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

uint64_t parse_shard_size(std::string_view text) {
  const uint64_t size = parse_size(text);
  if (size == 0) throw UsageError("the size must be more than 0");
  return size;
}

// The names of the data files of the model at `path`, if there is one.
std::vector<std::string> data_names_of(const std::filesystem::path& path) {
  std::vector<std::string> names;
  try {
    const Ref<Model> model = load(path, {.defer_external_data = true});
    for (const auto& file : unused_data_files(*model, path, {})) names.push_back(file.filename());
  } catch (const Error&) {
    return {};
  }
  return names;
}

std::string name_files(const std::filesystem::path& first, size_t count) {
  return quote(first.native()) + (count > 1 ? strformat(" and {} more", count - 1) : "");
}

}  // namespace

void DataArguments::declare(Arguments& arguments) {
  arguments.option("--external-data", "WHEN",
                   "auto (if IN has some, or past 2 GiB), always or never",
                   [this](const std::string& text) { mode_ = parse_external_data_mode(text); });
  arguments.option("--data-name", "NAME", "The data file's name (default: OUT.data)",
                   [this](const std::string& text) { options_.data_name = text; });
  arguments.option(
      "--size-threshold", "SIZE",
      strformat("The smallest tensor to go there (default: {})", options_.size_threshold),
      [this](const std::string& text) { options_.size_threshold = parse_size(text); });
  arguments.option("--alignment", "SIZE", "A power of two that divides each offset there",
                   [this](const std::string& text) { options_.alignment = parse_alignment(text); });
  arguments.flag("--safetensors", safetensors_,
                 "Put the weights in a .safetensors named after OUT");
  arguments.option(
      "--shard-size", "SIZE", "Split the data into numbered files of at most this size",
      [this](const std::string& text) { options_.max_data_file_bytes = parse_shard_size(text); });
}

std::string_view DataArguments::wants_data_file() const {
  if (safetensors_) return "--safetensors";
  if (safetensors::is_file_name(options_.data_name)) return "--data-name";
  return options_.max_data_file_bytes != 0 ? "--shard-size" : "";
}

SaveOptions DataArguments::options(const std::filesystem::path& path) const {
  SaveOptions options = options_;
  const std::string_view wish = wants_data_file();
  options.external_data =
      mode_.value_or(wish.empty() ? ExternalDataMode::kAuto : ExternalDataMode::kAlways);
  if (!wish.empty() && mode_ == ExternalDataMode::kNever) {
    throw UsageError(strformat("{} contradicts --external-data never", wish));
  }
  if (is_standard_stream(path) &&
      (!wish.empty() || !options.data_name.empty() || mode_ == ExternalDataMode::kAlways)) {
    throw UsageError("a model on standard output cannot have a data file; name a file for OUT");
  }
  if (safetensors_ && options.data_name.empty()) {
    options.data_name = path.filename().replace_extension(safetensors::kExtension);
  }
  const bool is_safetensors = safetensors::is_file_name(options.data_name);
  if (safetensors_ && !is_safetensors) {
    throw UsageError("with --safetensors, --data-name must end in .safetensors");
  }
  if (is_safetensors && options.alignment) {
    throw UsageError("a safetensors file has no gaps, so it takes no --alignment");
  }
  return options;
}

// The checkpoint that model.onnx was exported from is often model.safetensors, in the same folder.
void DataArguments::protect_checkpoint(const std::filesystem::path& path) const {
  if (!safetensors_ || !options_.data_name.empty()) return;
  const std::string name = options(path).data_name;
  const auto refuse_unless_cited = [&](const std::string& target, const std::string& prefix) {
    if (!entry_exists(path.parent_path() / target)) return;
    const auto is_own = [&](const std::string& cited) {
      return cited.starts_with(prefix) && safetensors::is_file_name(cited);
    };
    if (std::ranges::any_of(data_names_of(path), is_own)) return;
    throw IoError(strformat(
        "{} exists, and does not belong to {}; choose another --data-name, or give {} to go on",
        quote((path.parent_path() / target).native()), quote(path.native()), quote(name)));
  };
  refuse_unless_cited(name, name);
  refuse_unless_cited(name + std::string(safetensors::kIndexSuffix), path.stem().native() + '-');
}

void DataArguments::explain(const SaveResult& result, const Console& console) const {
  if (!result.data_path.empty()) {
    std::string reason = "the input keeps tensors in a data file";
    if (result.too_large_for_one_file) reason = "one ONNX file cannot pass 2 GiB";
    if (!mode_ && !wants_data_file().empty()) reason = strformat("of {}", wants_data_file());
    if (mode_ == ExternalDataMode::kAlways) reason = "of --external-data always";
    const size_t count = result.external_tensor_count;
    console.note(strformat("{} {} in {} ({}), because {}; keep {} with the model",
                           report::format_count(count), count == 1 ? "tensor is" : "tensors are",
                           name_files(result.data_path, result.data_file_count),
                           report::format_bytes(result.data_bytes), reason,
                           result.data_file_count == 1 ? "that file" : "those files"));
  }
  if (!result.unused_files.empty()) {
    console.note(strformat("the model no longer uses {}; delete what no other model needs",
                           name_files(result.unused_files.front(), result.unused_files.size())));
  }
}

}  // namespace onnxkit::cli
