#include "runtime/handover.h"

#include <algorithm>
#include <map>

#include "format/data_files.h"
#include "format/data_layout.h"
#include "format/encode/encoder.h"
#include "onnxkit/analysis/check.h"
#include "onnxkit/ir/clone.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/common.h"
#include "runtime/values.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit::runtime {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSmallestWeight = 4096;
// What stays inline is copied three times. Past this, rearranging the model is worth its cost.
constexpr uint64_t kMostInlineBytes = 16 << 20;
// Before this version, a model in memory could not be told where its data files are.
constexpr uint32_t kFirstWithDataFolder = 22;

bool is_weight(const Tensor& tensor) {
  return !tensor.sparse() && bit_width(tensor.dtype()) > 0 &&
         tensor.byte_size() >= kSmallestWeight && !may_decide_a_shape(tensor);
}

// Every tensor that is not cited is written inline, so the runtime opens no file that the model
// names: only those that load() has opened and found allowed.
class Citations final : public TensorPlacement {
 public:
  void cite(const Tensor& tensor, const std::string& location, uint64_t offset) {
    Metadata& entries = entries_[&tensor];
    entries.set("location", location);
    entries.set("offset", std::to_string(offset));
    entries.set("length", std::to_string(tensor.byte_size()));
  }

  const Metadata* external_entries(const Tensor& tensor) const override {
    const auto found = entries_.find(&tensor);
    return found == entries_.end() ? nullptr : &found->second;
  }

  WireWriter encode(const Model& model) const {
    WireWriter out;
    Encoder(out, *this).write(model);
    return out;
  }

 private:
  HashMap<const Tensor*, Metadata> entries_;
};

std::string bytes_of(const WireWriter& encoded) {
  require_readable_size(encoded, "only initializers and constants of numbers can be kept apart");
  StringSink sink;
  sink.str().reserve(encoded.size());
  encoded.write_to(sink);
  return std::move(sink.str());
}

// An open file stays readable when it is deleted or replaced, but the runtime needs a name.
bool has_its_name(const InputFile& file) {
  try {
    return InputFile(file.real_path()).is_same_as(file);
  } catch (const IoError&) {
    return false;
  }
}

// Null unless the tensor is a range of a file.
std::shared_ptr<const FileStorage> file_range_of(const Tensor& tensor) {
  if (const ExternalStorage* external = external_storage_of(tensor)) return external->range();
  return std::dynamic_pointer_cast<const FileStorage>(tensor.storage());
}

// Initializers for the runtime to copy while it makes a session.
class Loans {
 public:
  void lend(const Value& initializer, OrtSessionOptions& options) {
    const Tensor& tensor = *initializer.const_value();
    void* data = const_cast<std::byte*>(hold_bytes_of(tensor).data());
    const Owned<OrtValue> value = to_ort_value(Array::borrow(tensor.dtype(), tensor.dims(), data));
    const std::string name(initializer.name());
    const char* names = name.c_str();
    const OrtValue* values = value.get();
    check_status(ort().AddExternalInitializers(&options, &names, &values, 1));
  }

  void check_unchanged() const {
    for (const auto& [file, mapping] : files_) file->check_unchanged(*file->descriptor());
  }

 private:
  Bytes hold_bytes_of(const Tensor& tensor) {
    const auto range = file_range_of(tensor);
    if (!range) return buffers_.emplace_back(tensor.load()).bytes;
    const InputFile& file = range->file();
    // A mapping of a file that has shrunk would raise a signal.
    if (!files_.contains(&file)) file.check_unchanged(*file.descriptor());
    const MappedFile& mapping = files_.try_emplace(&file, file).first->second;
    return mapping.bytes().subspan(range->offset(), range->size());
  }

  std::vector<Buffer> buffers_;
  std::map<const InputFile*, MappedFile> files_;
};

class Handover {
 public:
  explicit Handover(const Model& model) {
    // A tensor is cited in every place that holds it or in none.
    HashMap<const Tensor*, size_t> other_places;
    for (const Tensor* tensor : dense_tensors_of(model)) ++other_places[tensor];
    std::vector<const Value*> weights;
    for_each_graph(model.graph(), [&](const Graph& graph) {
      for (const Value* value : graph.initializers()) {
        const Tensor* tensor = value->const_value();
        if (!tensor || !is_weight(*tensor)) continue;
        const bool is_mapped = mapped_.contains(tensor) || try_to_map(*tensor);
        // Values in memory reach only the main graph.
        if (!is_mapped && (&graph != &model.graph() || !has_ort_tensors(tensor->dtype()))) continue;
        weights.push_back(value);
        --other_places[tensor];
      }
    });
    for (const Value* value : weights) {
      const Tensor& tensor = *value->const_value();
      if (other_places[&tensor] > 0) continue;
      if (const auto range = mapped_.find(&tensor); range != mapped_.end()) {
        const fs::path& path = range->second->file().real_path();
        citations_.cite(tensor, path.lexically_relative(folder_), range->second->offset());
      } else {
        citations_.cite(tensor, "in-memory", 0);
        copied_.push_back(value);
      }
    }
    encoded_ = citations_.encode(model);
  }

  uint64_t inline_bytes() const noexcept { return encoded_.size(); }

  Owned<OrtSession> create_session(OrtSessionOptions& options) const {
    const std::string bytes = bytes_of(encoded_);
    if (!folder_.empty()) {
      check_status(ort().AddSessionConfigEntry(
          &options, "session.model_external_initializers_file_folder_path", folder_.c_str()));
    }
    Loans loans;
    for (const Value* value : copied_) loans.lend(*value, options);
    OrtSession* created = nullptr;
    OrtStatus* status = ort().CreateSessionFromArray(&ort_environment(), bytes.data(), bytes.size(),
                                                     &options, &created);
    Owned<OrtSession> session(created);
    check_status(status, "ONNX Runtime refused the model");
    loans.check_unchanged();
    for (const auto& [file, is_cited] : files_) {
      if (!is_cited || has_its_name(*file)) continue;
      throw IoError(quote(file->path().native()) + " changed while the session was being made");
    }
    return session;
  }

 private:
  static bool has_ort_tensors(DataType dtype) {
    return !is_complex(dtype) && dtype <= DataType::kInt2;
  }

  bool try_to_map(const Tensor& tensor) {
    if (!ort_since(kFirstWithDataFolder)) return false;
    auto range = file_range_of(tensor);
    // Kernels may assume that elements are aligned.
    if (!range || range->offset() % byte_size(tensor.dtype(), 1) != 0) return false;
    const auto [known, is_new] = files_.try_emplace(&range->file());
    if (is_new) known->second = has_its_name(range->file());
    if (!known->second) return false;
    const fs::path& path = range->file().real_path();
    if (folder_.empty()) folder_ = path.parent_path();
    while (!is_inside(path, folder_) && folder_.has_relative_path())
      folder_ = folder_.parent_path();
    mapped_.emplace(&tensor, std::move(range));
    return true;
  }

  HashMap<const Tensor*, std::shared_ptr<const FileStorage>> mapped_;
  HashMap<const InputFile*, bool> files_;  // Whether each can be found by its name.
  fs::path folder_;                        // The innermost that holds all of those.
  std::vector<const Value*> copied_;
  Citations citations_;
  WireWriter encoded_;
};

// The passes rename tensors, so the copy gets its own, over the same storage.
Ref<Model> with_weights_in_main_graph(const Model& model) {
  Ref<Model> copy = clone(model);
  InlineFunctionsPass().run(*copy);
  for_each_graph(*copy, [](const Graph& graph) {
    for (Value* value : graph.initializers()) {
      if (value->const_value()) value->set_const_value(value->const_value()->clone());
    }
  });
  LiftConstantsPass({.lift_all_constants = false}).run(*copy);
  LiftSubgraphInitializersPass().run(*copy);
  return copy;
}

Owned<OrtSession> hand_over(const Model& model, OrtSessionOptions& options) {
  if (const Handover direct(model); direct.inline_bytes() <= kMostInlineBytes) {
    return direct.create_session(options);
  }
  const Ref<Model> lifted = with_weights_in_main_graph(model);
  return Handover(*lifted).create_session(options);
}

// The runtime believes a stale declaration, and then blames a later node. Empty if there is none.
std::string note_on_stale_declaration(const Model& model) {
  for (const Problem& problem : check(model, {.external_data = false})) {
    if (problem.severity != Severity::kError || !problem.rule.starts_with("declared-")) continue;
    return strformat("; the cause may be that {}; `onnxkit shapes IN OUT` renews value_info",
                     problem.message);
  }
  return {};
}

}  // namespace

Owned<OrtSession> create_ort_session(const Model& model, OrtSessionOptions& options) {
  try {
    return hand_over(model, options);
  } catch (const RuntimeError& error) {
    const std::string note = note_on_stale_declaration(model);
    if (note.empty()) throw;
    throw RuntimeError(error.what() + note);
  }
}

Buffer encode_structure(const Model& model) {
  Citations citations;
  for_each_tensor(model, [&](const Tensor& tensor) {
    if (is_weight(tensor)) citations.cite(tensor, "not-kept-by-the-session", 0);
  });
  return Buffer::own(bytes_of(citations.encode(model)));
}

}  // namespace onnxkit::runtime
