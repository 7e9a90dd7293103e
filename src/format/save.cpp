#include <algorithm>
#include <bit>

#include "format/data_files.h"
#include "format/data_layout.h"
#include "format/encode/encoder.h"
#include "format/errors.h"
#include "format/save_progress.h"
#include "format/text/text_format.h"
#include "onnxkit/format/io.h"
#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLargestAlignment = uint64_t{1} << 30U;

bool contains(const std::vector<std::string>& paths, const fs::path& path) {
  return std::find(paths.begin(), paths.end(), entry_path(path).native()) != paths.end();
}

class Saver {
 public:
  Saver(const Model& model, const fs::path& path, const SaveOptions& options)
      : model_(model),
        path_(path),
        options_(options),
        format_(options.format ? *options.format : format_of(path)),
        data_name_(options.data_name.empty() ? path.filename().native() + ".data"
                                             : options.data_name),
        data_path_(path.parent_path() / data_name_),
        progress_(options.progress) {}

  SaveResult save() {
    check_options();
    StagedFile model_file(path_);
    try {
      plan();
    } catch (const Error&) {
      rethrow_with_context("cannot write " + quote(path_.native()));
    }
    protect_source();
    if (layout_->tensor_count() == 0) {
      progress_.set_total(encoded_.size());
      result_.model_bytes = write_model(model_file);
      progress_.report();
      model_file.commit();
    } else {
      save_with_data(model_file);
    }
    return std::move(result_);
  }

 private:
  void check_options() const {
    if (options_.alignment &&
        (!std::has_single_bit(*options_.alignment) || *options_.alignment > kLargestAlignment)) {
      throw ArgumentError(strformat("the alignment must be a power of two up to {}, not {}",
                                    kLargestAlignment, *options_.alignment));
    }
    if (options_.data_name.empty()) return;
    const fs::path data = entry_path(data_path_);
    if (!is_plain_location(data_name_) || !is_inside(data, entry_path(path_).parent_path()) ||
        data == entry_path(path_)) {
      throw ArgumentError(
          strformat("the data file's name, {}, must be a relative path that stays inside the "
                    "model's folder and is not the model's own",
                    quote(data_name_)));
    }
  }

  void plan() {
    layout_.emplace(model_, options_.external_data, options_);
    cite_data_file(data_name_);
    if (encoded_.size() > limits::kMaxMessageBytes &&
        options_.external_data == ExternalDataMode::kAuto) {
      result_.too_large_for_one_file = true;
      layout_.emplace(model_, ExternalDataMode::kAlways, options_);
      cite_data_file(data_name_);
    }
    require_readable_size(encoded_, options_.external_data == ExternalDataMode::kNever
                                        ? "leave out --external-data never"
                                        : "a lower --size-threshold moves more to the data file");
  }

  void cite_data_file(const std::string& name) {
    layout_->set_location(name);
    if (format_ != Format::kBinary) return;
    encoded_ = {};
    Encoder(encoded_, *layout_).write(model_);
  }

  // A copy of a model's file still names the original's data file, so a save under the original's
  // name would pull that data out from under the copy.
  void protect_source() const {
    const auto& origin = IrAccess::origin(model_);
    if (!origin) return;
    if (contains(origin->data_paths, path_)) {
      throw IoError(strformat("cannot write {}: it holds the data of the model being saved",
                              quote(path_.native())));
    }
    if (layout_->tensor_count() == 0 || origin->model_paths.empty()) return;
    if (contains(origin->model_paths, path_) && !source_survives_elsewhere()) return;
    if (contains(origin->data_paths, data_path_) || contains(origin->model_paths, data_path_)) {
      throw IoError(strformat(
          "cannot write {}: that would break {}, which uses that file; choose another output, or "
          "another name for its data with --data-name",
          quote(data_path_.native()), quote(origin->model_paths.back())));
    }
  }

  // Replacing a link leaves the file behind it, which still names the data file. That is harmless
  // only as in a Hugging Face cache, where the file is in another folder and the data is a link
  // too.
  bool source_survives_elsewhere() const {
    std::error_code error;
    if (!fs::is_symlink(path_, error)) return fs::hard_link_count(path_, error) > 1 && !error;
    return !fs::is_symlink(data_path_, error) ||
           fs::canonical(path_, error).parent_path() == entry_path(path_).parent_path();
  }

  uint64_t write_model(StagedFile& file) {
    const uint64_t start = progress_.bytes_written();
    progress_.set_target(file.sink());
    if (format_ == Format::kText) {
      result_.warnings = print_model(model_, *layout_, progress_);
    } else {
      file.reserve(encoded_.size());
      encoded_.write_to(progress_, [&](const WireWriter::Payload& payload) {
        progress_.begin_tensor(*payload.tensor, payload.storage->size());
      });
    }
    return progress_.bytes_written() - start;
  }

  bool data_name_is_in_use() const { return entry_exists(path_) && entry_exists(data_path_); }

  void save_with_data(StagedFile& model_file) {
    result_.data_path = data_path_;
    result_.data_bytes = layout_->size();
    result_.external_tensor_count = layout_->tensor_count();
    if (format_ == Format::kBinary) {
      progress_.set_total((encoded_.size() + layout_->size()) * (data_name_is_in_use() ? 2 : 1));
    }

    StagedFile data_file(data_path_);
    if (!entry_exists(data_path_)) data_file.copy_permissions_from(model_file);
    result_.model_bytes = write_model(model_file);
    data_file.reserve(layout_->size());
    progress_.set_target(data_file.sink());
    layout_->write_to(progress_, [&](const Tensor& tensor) {
      progress_.begin_tensor(tensor, tensor.byte_size());
    });

    const FolderLock lock(path_.parent_path());
    if (data_name_is_in_use()) {
      replace_both(model_file, data_file);
      return;
    }
    progress_.report();
    const bool had_data = entry_exists(data_path_);
    const bool durable = had_data || entry_exists(path_);
    data_file.seal(durable);
    model_file.seal(durable);
    data_file.commit();
    try {
      model_file.commit();
    } catch (const Error&) {
      if (!had_data) remove_quietly(data_path_);
      throw;
    }
  }

  // Two renames are not atomic together, so the target first becomes an interim model, which reads
  // a second copy of the data under a name of its own. A link would be cheaper than a copy, but
  // ONNX's loader refuses linked data files, and a kill could leave that state behind.
  void replace_both(StagedFile& model_file, StagedFile& data_file) {
    const fs::path interim_name =
        fs::path(data_name_).replace_filename("onnxkit-" + random_suffix() + ".data");
    StagedFile interim_data(path_.parent_path() / interim_name);
    StagedFile interim_model(path_);
    interim_data.copy_permissions_from(data_file);
    progress_.set_target(interim_data.sink());
    progress_.write_file_range(*data_file.reopen(), 0, layout_->size());
    cite_data_file(interim_name);
    write_model(interim_model);
    progress_.set_total(progress_.bytes_written());
    progress_.report();

    const std::array files{&interim_data, &interim_model, &data_file, &model_file};
    for (StagedFile* file : files) file->sync();
    for (StagedFile* file : files) file->seal(true);

    interim_data.commit();
    try {
      interim_model.commit();
    } catch (const Error&) {
      remove_quietly(interim_data.target());
      throw;
    }
    try {
      data_file.commit();
      model_file.commit();
    } catch (const IoError& error) {
      throw IoError(
          strformat("{}. The new model is whole at {}, but its data is in {}", error.what(),
                    quote(path_.native()), quote(interim_data.target().native())),
          error.code());
    }
    remove_quietly(interim_data.target());
  }

  static void remove_quietly(const fs::path& path) {
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  const Model& model_;
  const fs::path& path_;
  const SaveOptions& options_;
  Format format_;
  std::string data_name_;
  fs::path data_path_;
  std::optional<DataLayout> layout_;
  WireWriter encoded_;  // Empty for text, which is printed as it is written.
  ProgressSink progress_;
  SaveResult result_;
};

}  // namespace

SaveResult save(const Model& model, const fs::path& path, const SaveOptions& options) {
  return Saver(model, path, options).save();
}

}  // namespace onnxkit
