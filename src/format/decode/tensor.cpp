#include <charconv>

#include "format/decode/decode.h"
#include "format/fields.h"
#include "format/typed_fields.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit::decoding {
namespace {

namespace f = field::tensor;

// What decides where a tensor's data is. Fields come in any order, so this is read first.
struct Header {
  explicit Header(std::string_view bytes) {
    for (WireReader in(bytes); in.next();) {
      switch (in.key()) {
        case varint_key(f::kDims):
        case bytes_key(f::kDims):
          in.append_integers(dims);
          break;
        case varint_key(f::kDataType):
          dtype = static_cast<DataType>(in.int32());
          break;
        case bytes_key(f::kName):
          name = in.bytes();
          break;
        case bytes_key(f::kRawData):
          raw_data = in.bytes();
          break;
        case varint_key(f::kDataLocation):
          if (in.integer() == 0 || in.integer() == f::kExternalLocation)
            external = in.integer() != 0;
          break;
        default:
          break;
      }
    }
    if (!external && (raw_data.empty() || dtype == DataType::kString)) {
      typed_field = typed_field_for(dtype);
    }
  }

  // Whether the field holds one element, or a packed run, of the typed field in use.
  bool is_typed_data(const WireReader& in) const {
    if (in.field() != typed_field) return false;
    if (in.type() == WireType::kBytes) return true;
    if (typed_field == f::kFloatData) return in.type() == WireType::kFixed32;
    if (typed_field == f::kDoubleData) return in.type() == WireType::kFixed64;
    return typed_field != f::kStringData && in.type() == WireType::kVarint;
  }

  std::vector<int64_t> dims;
  DataType dtype = DataType::kUndefined;
  std::optional<std::string_view> name;
  std::string_view raw_data;
  bool external = false;
  uint32_t typed_field = 0;  // 0 if the data is elsewhere.
};

struct Body {
  Body(std::string_view bytes, const Header& header) {
    WireReader in(bytes);
    while (in.next()) {
      if (!header.is_typed_data(in)) {
        read_field(in, header);
      } else if (header.dtype == DataType::kString) {
        strings.emplace_back(in.bytes());
      } else {
        typed_data.add(in.bytes());  // Single elements join up into the packed form.
      }
    }
    residue = in.take_residue();
  }

  // A field that is out of place, such as typed data beside raw data, is kept as an unknown one.
  void read_field(WireReader& in, const Header& header) {
    switch (in.key()) {
      case varint_key(f::kDims):
      case bytes_key(f::kDims):
      case varint_key(f::kDataType):
      case bytes_key(f::kName):
        break;
      case bytes_key(f::kRawData):
        if (header.dtype == DataType::kString) in.keep();
        break;
      case varint_key(f::kDataLocation):
        if (in.integer() != 0 && in.integer() != f::kExternalLocation) in.keep();
        break;
      case bytes_key(f::kExternalData):
        if (header.external) {
          external_entries.append(read_entry(in.bytes()));
        } else {
          in.keep();
        }
        break;
      case bytes_key(f::kDocString):
        doc_string = in.bytes();
        break;
      case bytes_key(f::kMetadataProps):
        metadata.append(read_entry(in.bytes()));
        break;
      default:
        in.keep();
    }
  }

  SingleMessage typed_data;
  std::vector<std::string> strings;
  Metadata external_entries;
  std::optional<std::string> doc_string;
  Metadata metadata;
  Residue residue;
};

uint64_t external_number(const Metadata& entries, std::string_view key) {
  const std::string* text = entries.find(key);
  if (!text) return 0;
  int64_t number = 0;
  const char* end = text->data() + text->size();
  const auto parsed = std::from_chars(text->data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || number < 0) {
    throw FormatError(
        strformat("the {} of its external data, {}, is not a number of bytes", key, quote(*text)));
  }
  return number;
}

std::shared_ptr<const Storage> external_storage(const Header& header, Metadata entries,
                                                DecodeContext& context) {
  if (header.dtype == DataType::kString) throw FormatError("strings cannot be external data");
  const std::string* location = entries.find("location");
  if (!location || location->empty() || location->find('\0') != std::string::npos) {
    throw FormatError("it is marked as external, but has no usable location");
  }
  // As in ONNX Runtime, a length of 0 is one that was left out.
  uint64_t size = external_number(entries, "length");
  if (size == 0 && element_count(header.dims) > 0) {
    if (!is_known(header.dtype)) {
      throw FormatError("its element type is not known, and its external data has no length");
    }
    size = byte_size(header.dtype, element_count(header.dims));
  }
  ExternalData reference{*location, external_number(entries, "offset"), {}};
  reference.entries = std::move(entries);
  return context.external_storage(std::move(reference), size);
}

std::shared_ptr<const Storage> storage_of(const Header& header, Body& body,
                                          DecodeContext& context) {
  if (header.external) return external_storage(header, std::move(body.external_entries), context);
  if (header.dtype == DataType::kString) {
    return std::make_shared<StringStorage>(std::move(body.strings));
  }
  if (!body.typed_data) return context.storage_for(header.raw_data);
  auto packed = context.storage_for(body.typed_data.bytes());
  if (header.typed_field == f::kFloatData || header.typed_field == f::kDoubleData) return packed;
  return std::make_shared<VarintStorage>(header.dtype, element_count(header.dims),
                                         std::move(packed));
}

}  // namespace

Ref<Tensor> read_tensor(std::string_view bytes, DecodeContext& context) {
  const Header header(bytes);
  try {
    Body body(bytes, header);
    Ref<Tensor> tensor =
        Tensor::create(header.dtype, header.dims, storage_of(header, body, context));
    if (header.name) tensor->set_name(*header.name);
    tensor->set_doc_string(std::move(body.doc_string));
    if (!body.metadata.empty()) tensor->mutable_metadata_props() = std::move(body.metadata);
    tensor->set_residue(std::move(body.residue));
    context.passed(bytes.size());
    return tensor;
  } catch (const Error&) {
    const std::string_view name = header.name.value_or("");
    rethrow_with_context(name.empty() ? "an unnamed tensor" : "tensor " + quote(name));
  }
}

Ref<Tensor> read_sparse_tensor(std::string_view bytes, DecodeContext& context) {
  SingleMessage values;
  SingleMessage indices;
  std::vector<int64_t> dims;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(field::sparse_tensor::kValues):
        values.add(in.bytes());
        break;
      case bytes_key(field::sparse_tensor::kIndices):
        indices.add(in.bytes());
        break;
      case varint_key(field::sparse_tensor::kDims):
      case bytes_key(field::sparse_tensor::kDims):
        in.append_integers(dims);
        break;
      default:
        in.keep();
    }
  }
  const SparseData data{read_tensor(values.bytes(), context),
                        indices ? read_tensor(indices.bytes(), context) : nullptr};
  try {
    Ref<Tensor> tensor = Tensor::from_sparse(dims, data);
    tensor->set_residue(in.take_residue());
    return tensor;
  } catch (const Error&) {
    rethrow_with_context("sparse tensor " + quote(data.values->name()));
  }
}

}  // namespace onnxkit::decoding
