#include "format/data_layout.h"

#include <array>

#include "format/errors.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

constexpr uint64_t kPageAlignment = 4096;
constexpr uint64_t kSmallestPageAligned = 64 << 10;
constexpr uint64_t kVectorAlignment = 64;
constexpr uint64_t kLongestShapeList = 65536;

struct Candidate {
  const Tensor* tensor;
  // ONNX's loader does not look in a data file for the parts of a sparse tensor, for a function's
  // defaults or for the tensors of a training graph.
  bool is_loadable;
};

std::vector<Candidate> dense_tensors_of(const Model& model) {
  std::vector<Candidate> tensors;
  bool is_loadable = true;
  const auto add = [&](const Tensor& tensor) {
    const SparseData* sparse = tensor.sparse();
    tensors.push_back({sparse ? sparse->values.get() : &tensor, is_loadable && !sparse});
    if (sparse && sparse->indices) tensors.push_back({sparse->indices.get(), false});
  };
  HashSet<const Graph*> loadable{&model.graph()};
  for (const Ref<Function>& function : model.functions) loadable.insert(&function->body());
  for_each_root_graph(model, [&](const Graph& root) {
    is_loadable = loadable.contains(&root);
    for_each_tensor(root, add);
  });
  is_loadable = false;
  for (const Ref<Function>& function : model.functions) {
    for (const Ref<Attr>& attr : function->attrs()) {
      for (const Ref<Tensor>& tensor : attr->tensors()) add(*tensor);
    }
  }
  return tensors;
}

// Shape inference fails on a list that it needs, such as the sizes of a Split, unless it is inline.
bool may_decide_a_shape(const Tensor& tensor) {
  return tensor.dtype() == DataType::kInt64 && tensor.dims().size() <= 1 &&
         tensor.element_count() <= kLongestShapeList;
}

bool goes_external(const Candidate& candidate, ExternalDataMode mode, uint64_t threshold) {
  const Tensor& tensor = *candidate.tensor;
  // An unknown type may have its data in a field that is not understood.
  if (!candidate.is_loadable || bit_width(tensor.dtype()) == 0) return tensor.external() != nullptr;
  // Runtimes need some tensors inline, such as those that decide a shape, and the model's author
  // knew which.
  if (mode == ExternalDataMode::kAuto && (tensor.external() || tensor.presence().was_decoded())) {
    return tensor.external() != nullptr;
  }
  if (threshold == 0) return tensor.byte_size() > 0;
  return tensor.byte_size() >= threshold && !may_decide_a_shape(tensor);
}

// The others describe the old data file.
bool outlives_move(std::string_view key) {
  return key != "location" && key != "offset" && key != "length" && key != "checksum" &&
         key != "basepath";
}

}  // namespace

DataLayout::DataLayout(const Model& model, ExternalDataMode mode, const SaveOptions& options) {
  if (mode == ExternalDataMode::kNever) return;
  const std::vector<Candidate> tensors = dense_tensors_of(model);
  const auto is_external = [](const Candidate& item) { return item.tensor->external() != nullptr; };
  if (mode == ExternalDataMode::kAuto &&
      std::none_of(tensors.begin(), tensors.end(), is_external)) {
    return;
  }
  for (const Candidate& candidate : tensors) {
    if (goes_external(candidate, mode, options.size_threshold)) place(*candidate.tensor, options);
  }
}

void DataLayout::place(const Tensor& tensor, const SaveOptions& options) {
  if (entries_.contains(&tensor)) return;
  const uint64_t size = tensor.byte_size();

  // Tensors that share their bytes, as tied weights do, go on sharing them.
  Identity identity(tensor.storage().get(), 0, size);
  if (tensor.external()) {
    try {
      const auto opened = tensor.storage()->for_random_access();
      if (const auto* range = dynamic_cast<const FileStorage*>(opened.get())) {
        identity = {&range->file(), range->offset(), size};
      }
    } catch (const Error&) {
      rethrow_with_context("tensor " + quote(tensor.name()));
    }
  }
  const uint64_t alignment =
      options.alignment.value_or(size >= kSmallestPageAligned ? kPageAlignment : kVectorAlignment);
  const auto [placed, is_new] =
      offsets_.try_emplace(identity, (size_ + alignment - 1) & ~(alignment - 1));
  if (is_new) {
    pieces_.push_back({placed->second, &tensor});
    size_ = placed->second + size;
    if (size_ > uint64_t{INT64_MAX})
      throw LimitError("the tensors are too large for one data file");
  }

  Metadata& entries = entries_[&tensor];
  entries.set("location", {});
  entries.set("offset", std::to_string(placed->second));
  entries.set("length", std::to_string(size));
  if (!tensor.external()) return;
  for (const Metadata::Entry& entry : tensor.external()->entries) {
    if (outlives_move(entry.key)) entries.append(entry);
  }
}

void DataLayout::set_location(const std::string& location) {
  for (auto& [tensor, entries] : entries_) entries.set("location", location);
}

const Metadata* DataLayout::external_entries(const Tensor& tensor) const {
  const auto found = entries_.find(&tensor);
  return found == entries_.end() ? nullptr : &found->second;
}

void DataLayout::write_to(Sink& sink,
                          const std::function<void(const Tensor&)>& before_tensor) const {
  static constexpr std::array<std::byte, kPageAlignment> kZeros{};
  uint64_t position = 0;
  for (const Piece& piece : pieces_) {
    while (position < piece.offset) {
      const uint64_t gap = std::min<uint64_t>(piece.offset - position, kZeros.size());
      sink.write(Bytes(kZeros).first(gap));
      position += gap;
    }
    before_tensor(*piece.tensor);
    write_exactly(*piece.tensor->storage(), sink);
    position += piece.tensor->byte_size();
  }
}

}  // namespace onnxkit
