#include "format/data_layout.h"

#include <algorithm>
#include <array>
#include <bit>

#include "format/errors.h"
#include "format/safetensors/weights.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/recipes/read_ahead.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

constexpr uint64_t kPageAlignment = 4096;
constexpr uint64_t kSmallestPageAligned = 64 << 10;
constexpr uint64_t kVectorAlignment = 64;
constexpr uint64_t kLongestShapeList = 65536;
constexpr uint64_t kLargestAlignment = uint64_t{1} << 30U;

// ONNX's loader does not look in a data file for any others: the parts of a sparse tensor, a
// function's defaults and the tensors of a training graph.
HashSet<const Tensor*> loadable_tensors_of(const Model& model) {
  HashSet<const Tensor*> tensors;
  const auto add = [&](const Tensor& tensor) { tensors.insert(&tensor); };
  for_each_tensor(model.graph(), add);
  for (const Ref<Function>& function : model.functions) for_each_tensor(function->body(), add);
  return tensors;
}

bool goes_external(const Tensor& tensor, ExternalDataMode mode, uint64_t threshold) {
  // An unknown type may have its data in a field that is not understood.
  if (bit_width(tensor.dtype()) == 0) return tensor.external() != nullptr;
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

HashSet<const Tensor*> initializers_of(const Model& model) {
  HashSet<const Tensor*> tensors;
  for_each_graph(model, [&](const Graph& graph) {
    for (const Value* value : graph.initializers()) tensors.insert(value->const_value());
  });
  return tensors;
}

uint64_t alignment_for(uint64_t size, const SaveOptions& options) {
  if (size < options.alignment_threshold) return 1;
  return options.alignment.value_or(size >= kSmallestPageAligned ? kPageAlignment
                                                                 : kVectorAlignment);
}

// Unlike the "5B" of "model-0.5B".
bool is_extension(std::string_view word) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !word.empty() && is_letter(word.front()) && std::ranges::all_of(word, [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '_';
  });
}

}  // namespace

bool may_decide_a_shape(const Tensor& tensor) {
  return tensor.dtype() == DataType::kInt64 && tensor.dims().size() <= 1 &&
         tensor.element_count() <= kLongestShapeList;
}

std::string shard_name(const std::string& name, size_t index, size_t count) {
  if (count == 1) return name;
  // The dots that start a file's name do not start an extension.
  const size_t first = name.find_first_not_of('.', name.rfind('/') + 1);
  std::string_view stem = name;
  // The rest of such a name is the model's, as in "m.fp16.safetensors".
  const bool has_one_extension = safetensors::is_file_name(name);
  for (size_t dot = stem.rfind('.');
       dot != std::string::npos && dot > first && is_extension(stem.substr(dot + 1));
       dot = stem.rfind('.')) {
    stem = stem.substr(0, dot);
    if (has_one_extension) break;
  }
  return strformat("{}-{:05}-of-{:05}{}", stem, index + 1, count, name.substr(stem.size()));
}

void check_layout_options(const SaveOptions& options) {
  if (options.alignment &&
      (!std::has_single_bit(*options.alignment) || *options.alignment > kLargestAlignment)) {
    throw ArgumentError(strformat("the alignment must be a power of two up to {}, not {}",
                                  kLargestAlignment, *options.alignment));
  }
}

std::vector<const Tensor*> dense_tensors_of(const Model& model) {
  std::vector<const Tensor*> tensors;
  for_each_tensor(model, [&](const Tensor& tensor) {
    const SparseData* sparse = tensor.sparse();
    tensors.push_back(sparse ? sparse->values.get() : &tensor);
    if (sparse && sparse->indices) tensors.push_back(sparse->indices.get());
  });
  return tensors;
}

DataLayout::DataLayout(const Model& model, ExternalDataMode mode, const SaveOptions& options)
    : keeps_references_(mode == ExternalDataMode::kKeep) {
  if (mode == ExternalDataMode::kNever || keeps_references_) return;
  const std::vector<const Tensor*> tensors = dense_tensors_of(model);
  const auto is_from_data_file = [](const Tensor* tensor) {
    const Recipe* recipe = Recipe::of(*TensorAccess::storage(*tensor));
    return recipe ? recipe->traits().from_data_file : tensor->external() != nullptr;
  };
  if (mode == ExternalDataMode::kAuto && std::ranges::none_of(tensors, is_from_data_file)) return;
  const HashSet<const Tensor*> loadable = loadable_tensors_of(model);
  const auto initializers =
      options.external_attributes ? HashSet<const Tensor*>() : initializers_of(model);
  const bool is_safetensors = safetensors::is_file_name(options.data_name);
  SaveOptions spacing = options;
  if (is_safetensors) spacing.alignment = 1;
  for (const Tensor* tensor : tensors) {
    if (is_safetensors && !safetensors::can_hold(*tensor)) continue;
    const bool may_move =
        loadable.contains(tensor) && (options.external_attributes || initializers.contains(tensor));
    if (may_move ? goes_external(*tensor, mode, options.size_threshold)
                 : tensor->external() != nullptr) {
      place(*tensor, spacing);
    }
  }
  if (is_safetensors) add_safetensors_headers(model);
}

DataLayout::DataLayout(Span<const Tensor*> tensors, const SaveOptions& options) {
  for (const Tensor* tensor : tensors) {
    if (tensor->sparse() || tensor->dtype() == DataType::kString) {
      throw ArgumentError(strformat(
          "tensor {} is sparse or holds strings, so it cannot be external", quote(tensor->name())));
    }
    place(*tensor, options);
  }
}

uint64_t DataLayout::size() const noexcept {
  uint64_t total = 0;
  for (const File& file : files_) total += file.size;
  return total;
}

DataLayout::Position DataLayout::append(const Tensor& tensor, const SaveOptions& options) {
  const uint64_t size = tensor.byte_size();
  const uint64_t alignment = alignment_for(size, options);
  uint64_t offset = files_.empty() ? 0 : (files_.back().size + alignment - 1) & ~(alignment - 1);
  const uint64_t limit = options.max_data_file_bytes;
  if (files_.empty() || (limit != 0 && offset + size > limit)) {
    const size_t before =
        files_.empty() ? 0 : files_.back().pieces_before + files_.back().pieces.size();
    files_.emplace_back().pieces_before = before;
    offset = 0;
  }
  File& file = files_.back();
  file.pieces.push_back({offset, &tensor});
  file.size = offset + size;
  if (file.size > uint64_t{INT64_MAX}) {
    throw LimitError("the tensors are too large for one data file");
  }
  return {files_.size() - 1, offset};
}

void DataLayout::place(const Tensor& tensor, const SaveOptions& options) {
  if (entries_.contains(&tensor)) return;
  const uint64_t size = tensor.byte_size();

  // Tensors that share their bytes, as tied weights do, go on sharing them.
  Identity identity(tensor.storage().get(), 0, size);
  if (const ExternalStorage* external = external_storage_of(tensor)) {
    try {
      const auto range = external->range();
      identity = {&range->file(), range->offset(), size};
    } catch (const Error&) {
      rethrow_with_context("tensor " + quote(tensor.name()));
    }
  }
  const auto [placed, is_new] = positions_.try_emplace(identity);
  if (is_new) placed->second = append(tensor, options);

  Citation& citation = entries_[&tensor];
  citation.position = placed->second;
  citation.entries.set("location", {});
  citation.entries.set("offset", std::to_string(placed->second.offset));
  citation.entries.set("length", std::to_string(size));
  if (!tensor.external()) return;
  for (const Metadata::Entry& entry : tensor.external()->entries) {
    if (outlives_move(entry.key)) citation.entries.append(entry);
  }
}

// No piece is empty, so its offset tells it from the others of its file.
void DataLayout::add_safetensors_headers(const Model& model) {
  safetensors::WeightEntries weights(model);
  std::vector<HashMap<uint64_t, uint64_t>> new_offsets;
  for (File& file : files_) {
    for (const Piece& piece : file.pieces) file.listed.push_back(weights.describe(*piece.tensor));
    file.header = safetensors::lay_out(file.listed);
    file.size += file.header.size();
    auto& moved = new_offsets.emplace_back();
    for (size_t i = 0; i < file.pieces.size(); ++i) {
      moved[file.pieces[i].offset] = file.listed[i].offset;
      file.pieces[i].offset = file.listed[i].offset;
    }
    std::ranges::sort(file.pieces, {}, &Piece::offset);
  }
  for (auto& [tensor, citation] : entries_) {
    Position& position = citation.position;
    position.offset = new_offsets[position.file].at(position.offset);
    citation.entries.set("offset", std::to_string(position.offset));
  }
}

std::string DataLayout::index() const {
  if (files_.size() < 2 || files_.front().header.empty()) return {};
  std::vector<safetensors::Shard> shards;
  shards.reserve(files_.size());
  for (const File& file : files_) {
    shards.push_back({std::filesystem::path(file.location).filename(), &file.listed});
  }
  return safetensors::index_of(shards);
}

void DataLayout::set_location(const std::string& location) {
  for (size_t i = 0; i < files_.size(); ++i) {
    files_[i].location = shard_name(location, i, files_.size());
  }
  for (auto& [tensor, citation] : entries_) {
    citation.entries.set("location", files_[citation.position.file].location);
  }
}

const Metadata* DataLayout::external_entries(const Tensor& tensor) const {
  if (keeps_references_) return TensorPlacement::external_entries(tensor);
  const auto found = entries_.find(&tensor);
  return found == entries_.end() ? nullptr : &found->second.entries;
}

void DataLayout::write_to(size_t file, Sink& sink,
                          const std::function<void(const DataPlacement&)>& before_tensor) const {
  static constexpr std::array<std::byte, kPageAlignment> kZeros{};
  const File& own = files_[file];
  DataPlacement placement{.location = own.location,
                          .index = own.pieces_before,
                          .count = positions_.size(),
                          .count_in_file = own.pieces.size()};
  ReadAhead ahead;
  for (const Piece& piece : own.pieces) ahead.expect(piece.tensor->storage());
  sink.write(to_bytes(own.header));
  uint64_t position = own.header.size();
  for (const Piece& piece : own.pieces) {
    while (position < piece.offset) {
      const uint64_t gap = std::min<uint64_t>(piece.offset - position, kZeros.size());
      sink.write(Bytes(kZeros).first(gap));
      position += gap;
    }
    placement.tensor = piece.tensor;
    placement.offset = piece.offset;
    before_tensor(placement);
    ahead.write(*piece.tensor->storage(), sink);
    position += piece.tensor->byte_size();
    ++placement.index;
    ++placement.index_in_file;
  }
}

}  // namespace onnxkit
