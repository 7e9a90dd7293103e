#include "format/encode/encoder.h"
#include "format/fields.h"
#include "format/typed_fields.h"
#include "format/wire_reader.h"

namespace onnxkit {
namespace {

namespace f = field::tensor;

// Leftover data fields were harmless where the tensor was, but would contradict a new place.
std::string without_data_fields(std::string_view unknown_fields) {
  std::string kept;
  for (WireReader in(unknown_fields); in.next();) {
    const bool typed = (in.field() >= f::kFloatData && in.field() <= f::kInt64Data) ||
                       in.field() == f::kDoubleData || in.field() == f::kUint64Data;
    if (!typed && in.field() != f::kExternalData && in.field() != f::kDataLocation) {
      kept.append(in.raw());
    }
  }
  return kept;
}

// The numbers of a tensor that was read from a typed field go back there, as they were encoded.
struct TypedData {
  uint32_t field = 0;
  std::shared_ptr<const Storage> storage;
};

TypedData typed_data_of(const Tensor& tensor) {
  const uint32_t field = typed_field_for(tensor.dtype());
  if (field == 0 || field == f::kStringData || !tensor.presence().has(field)) return {};
  if (field == f::kFloatData || field == f::kDoubleData) return {field, tensor.storage()};
  const auto* varints = dynamic_cast<const VarintStorage*>(tensor.storage().get());
  return varints ? TypedData{field, varints->encoded()} : TypedData();
}

}  // namespace

void Encoder::write(const Tensor& tensor) {
  const std::string name(tensor.name());  // Fetching strings can run code that renames the tensor.
  write_tensor(tensor, tensor.has_name() ? std::optional<std::string_view>(name) : std::nullopt);
}

void Encoder::write_tensor(const Tensor& tensor, std::optional<std::string_view> name) {
  const SparseData* sparse = tensor.sparse();
  if (!sparse) {
    write_dense_tensor(tensor, name);
    return;
  }
  out_.message(field::sparse_tensor::kValues, [&] { write_dense_tensor(*sparse->values, name); });
  if (sparse->indices) nested(field::sparse_tensor::kIndices, sparse->indices);
  integers(field::sparse_tensor::kDims, tensor.dims());
  out_.raw(tensor.unknown_fields());
}

void Encoder::write_dense_tensor(const Tensor& tensor, std::optional<std::string_view> name) {
  const FieldPresence presence = tensor.presence();
  const Metadata* external = placement_.external_entries(tensor);
  const bool moved = (external != nullptr) != (tensor.external() != nullptr);
  const bool is_string = tensor.dtype() == DataType::kString;
  const TypedData typed = external ? TypedData() : typed_data_of(tensor);

  integers(f::kDims, tensor.dims());
  integer(f::kDataType, tensor.dtype(), presence, Usually::kWritten);
  if (is_string) strings(f::kStringData, *tensor.strings());
  if (typed.storage && typed.field < f::kName) out_.payload(typed.field, typed.storage, &tensor);
  if (name) out_.bytes(f::kName, *name);
  if (external || typed.storage) {
    // Some writers leave an empty `raw_data` beside the real data.
    if (!moved && presence.has(f::kRawData)) out_.bytes(f::kRawData, {});
  } else if (!is_string && (tensor.storage()->size() > 0 ||
                            spells_out(f::kRawData, presence, Usually::kWritten))) {
    out_.payload(f::kRawData, tensor.storage(), &tensor);
  }
  if (typed.storage && typed.field > f::kName) out_.payload(typed.field, typed.storage, &tensor);
  optional_string(f::kDocString, tensor.doc_string());
  if (external) {
    repeated(f::kExternalData, *external);
    out_.integer(f::kDataLocation, f::kExternalLocation);
  } else if (!moved && presence.has(f::kDataLocation)) {
    out_.integer(f::kDataLocation, 0);
  }
  repeated(f::kMetadataProps, tensor.metadata_props());
  if (moved) {
    out_.raw(without_data_fields(tensor.unknown_fields()));
  } else {
    out_.raw(tensor.unknown_fields());
  }
}

}  // namespace onnxkit
