#include <algorithm>

#include "format/data_layout.h"
#include "format/encode/encoder.h"
#include "format/errors.h"
#include "format/proto/proto_text.h"
#include "format/save_progress.h"
#include "format/save_to_sink.h"
#include "format/source_protection.h"
#include "format/staged_data.h"
#include "format/text/text_format.h"
#include "format/unused_files.h"
#include "onnxkit/format/io.h"
#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

namespace fs = std::filesystem;

constexpr size_t kUsualBytesPerNode = 128;

class Saver {
 public:
  Saver(const Model& model, const fs::path& path, const SaveOptions& options)
      : model_(model),
        path_(path),
        options_(options),
        format_(options.format ? *options.format : format_of(path)),
        data_name_(options.data_name.empty() ? path.filename().native() + ".data"
                                             : options.data_name),
        progress_(options.progress) {}

  SaveResult save() {
    check_options();
    StagedFile model_file(path_);
    try {
      plan();
    } catch (const Error&) {
      rethrow_with_context("cannot write " + quote(path_.native()));
    }
    protect_sources(model_, path_, data_paths_);
    stage_index(model_file);
    if (layout_->tensor_count() == 0) {
      if (format_ == Format::kBinary) progress_.set_total(encoded_.size());
      result_.model_bytes = write_model(model_file);
      progress_.report();
      model_file.commit();
    } else {
      save_with_data(model_file);
    }
    settle_other_files();
    return std::move(result_);
  }

  SaveResult save(Sink& sink) {
    layout_.emplace(model_, ExternalDataMode::kNever, options_);
    cite_data_file(data_name_);
    require_readable_size(encoded_, "write it to a file, which can have external data");
    progress_.set_total(encoded_.size());
    result_.model_bytes = write_model(sink);
    return std::move(result_);
  }

 private:
  void check_options() const {
    check_layout_options(options_);
    if (!options_.data_name.empty()) check_data_name(data_name_, path_.parent_path(), path_);
  }

  void plan() {
    ExternalDataMode mode = options_.external_data;
    const bool chooses = mode == ExternalDataMode::kAuto || mode == ExternalDataMode::kKeep;
    if (mode == ExternalDataMode::kKeep && !references_hold(model_, path_)) {
      mode = ExternalDataMode::kAuto;
    }
    layout_.emplace(model_, mode, options_);
    cite_data_file(data_name_);
    if (encoded_.size() > limits::kMaxMessageBytes && chooses) {
      result_.too_large_for_one_file = true;
      layout_.emplace(model_, ExternalDataMode::kAlways, options_);
      cite_data_file(data_name_);
    }
    require_readable_size(encoded_, options_.external_data == ExternalDataMode::kNever
                                        ? "leave out --external-data never"
                                        : "a lower --size-threshold moves more to the data file");
    for (size_t i = 0; i < layout_->file_count(); ++i) {
      data_paths_.push_back(path_.parent_path() / layout_->location(i));
      if (layout_->file_count() > 1) {
        check_data_name(layout_->location(i), path_.parent_path(), path_);
      }
    }
    index_text_ = layout_->index();
    if (!index_text_.empty()) check_data_name(index_name(), path_.parent_path(), path_);
  }

  std::string index_name() const { return data_name_ + std::string(safetensors::kIndexSuffix); }

  void stage_index(const StagedFile& model_file) {
    if (index_text_.empty()) return;
    index_.emplace(path_.parent_path() / index_name());
    if (!entry_exists(index_->target())) index_->copy_permissions_from(model_file);
    index_->sink().write(to_bytes(index_text_));
    index_->sync();
  }

  // No model reads an index, but other tools do, and would find a mixture of old and new shards.
  void withdraw_old_index() const {
    if (!index_ || !has_old_data()) return;
    std::error_code error;
    fs::remove(index_->target(), error);
    if (error) throw_system_error("replace", index_->target().native(), error.value());
  }

  void commit_index() {
    try {
      if (index_) index_->commit();
    } catch (const IoError& error) {
      throw IoError(strformat("{}. The new model is whole at {}, and needs no index to be loaded",
                              error.what(), quote(path_.native())),
                    error.code());
    }
  }

  void settle_other_files() {
    commit_index();
    if (layout_->keeps_references()) return;
    result_.unused_files = unused_data_files(model_, path_, data_paths_);
    remove_index_of(result_.unused_files, index_ ? index_->target() : fs::path());
    const fs::path index = path_.parent_path() / index_name();
    if (!index_ && !data_paths_.empty() && entry_exists(index)) {
      result_.warnings.push_back(quote(index.native()) + " lists other files than this model's");
    }
  }

  void cite_data_file(const std::string& name) {
    layout_->set_location(name);
    if (format_ == Format::kText) return;
    encoded_ = {};
    if (format_ != Format::kBinary) encoded_.detach_payloads();
    encoded_.reserve(kUsualBytesPerNode * model_.graph().node_count());
    result_.warnings.clear();
    Encoder encoder(encoded_, *layout_);
    if (options_.skip_missing_initializers) encoder.skip_missing_initializers(result_.warnings);
    encoder.write(model_);
  }

  uint64_t write_model(StagedFile& file) {
    if (format_ == Format::kBinary) file.reserve(encoded_.size());
    return write_model(file.sink());
  }

  uint64_t write_model(Sink& sink) {
    const uint64_t start = progress_.bytes_written();
    progress_.set_target(sink);
    if (format_ == Format::kText) {
      result_.warnings = print_model(model_, *layout_, progress_);
    } else if (format_ != Format::kBinary) {
      std::ranges::move(print_wire(encoded_, "ModelProto", format_, progress_),
                        std::back_inserter(result_.warnings));
    } else {
      encoded_.write_to(progress_, [&](const WireWriter::Payload& payload) {
        progress_.begin_tensor(*payload.tensor, payload.storage->size());
      });
    }
    return progress_.bytes_written() - start;
  }

  bool has_old_data() const { return std::ranges::any_of(data_paths_, entry_exists); }
  bool data_name_is_in_use() const { return entry_exists(path_) && has_old_data(); }

  void save_with_data(StagedFile& model_file) {
    result_.data_path = data_paths_.front();
    result_.data_file_count = data_paths_.size();
    result_.data_bytes = layout_->size();
    result_.external_tensor_count = layout_->tensor_count();
    if (format_ == Format::kBinary) {
      progress_.set_total((encoded_.size() + layout_->size()) * (data_name_is_in_use() ? 2 : 1));
    }

    result_.model_bytes = write_model(model_file);
    StagedData data;
    data.write(*layout_, path_.parent_path(), options_, progress_, &model_file);

    lock_.emplace(path_.parent_path(), [this] { progress_.report(); });
    if (data_name_is_in_use()) {
      replace_both(model_file, data);
      return;
    }
    progress_.report();
    const bool durable = has_old_data() || entry_exists(path_);
    data.seal(durable);
    model_file.seal(durable);
    if (index_) index_->seal(durable);
    try {
      withdraw_old_index();
      data.commit();
      model_file.commit();
    } catch (const Error&) {
      data.remove_new_files();
      throw;
    }
  }

  // Two renames are not atomic together, so the target first becomes an interim model, which reads
  // a second copy of the data under a name of its own. A link would be cheaper than a copy, but
  // ONNX's loader refuses linked data files, and a kill could leave that state behind.
  void replace_both(StagedFile& model_file, StagedData& data) {
    cite_data_file(fs::path(data_name_).replace_filename("onnxkit-" + random_suffix() + ".data"));
    StagedData interim_data;
    StagedFile interim_model(path_);
    interim_data.copy(data, *layout_, path_.parent_path(), progress_);
    write_model(interim_model);
    progress_.set_total(progress_.bytes_written());
    progress_.report();

    interim_data.sync();
    interim_model.sync();
    data.sync();
    model_file.sync();
    interim_data.seal(true);
    interim_model.seal(true);
    data.seal(true);
    model_file.seal(true);
    if (index_) index_->seal(true);

    try {
      interim_data.commit();
      interim_model.commit();
    } catch (const Error&) {
      interim_data.remove_new_files();
      throw;
    }
    try {
      withdraw_old_index();
      data.commit();
      model_file.commit();
    } catch (const IoError& error) {
      throw IoError(strformat("{}. The new model is whole at {}, but its data is in {}",
                              error.what(), quote(path_.native()),
                              quote((path_.parent_path() / layout_->location(0)).native())),
                    error.code());
    }
    interim_data.remove_new_files();
  }

  const Model& model_;
  const fs::path& path_;
  const SaveOptions& options_;
  Format format_;
  std::string data_name_;
  std::vector<fs::path> data_paths_;
  std::optional<DataLayout> layout_;
  WireWriter encoded_;  // Empty for the text syntax, which is printed as it is written.
  std::string index_text_;
  std::optional<StagedFile> index_;
  std::optional<FolderLock> lock_;  // Held until the index is settled too.
  ProgressSink progress_;
  SaveResult result_;
};

}  // namespace

SaveResult save(const Model& model, const fs::path& path, const SaveOptions& options) {
  return Saver(model, path, options).save();
}

SaveResult save_to_sink(const Model& model, Sink& sink, SaveOptions options) {
  if (!options.format) options.format = Format::kBinary;
  const fs::path no_path;
  return Saver(model, no_path, options).save(sink);
}

}  // namespace onnxkit
