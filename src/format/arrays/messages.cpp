#include "format/arrays/messages.h"

#include <algorithm>
#include <set>

#include "format/arrays/byte_stream.h"
#include "format/fields.h"
#include "format/wire_reader.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/tensor/elements.h"
#include "support/input_file.h"
#include "support/nesting.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// Any number of tensors can cite one range of a data file, and each becomes a copy of it.
class TensorCopier {
 public:
  Array copy(const Tensor& tensor) {
    if (const ExternalStorage* external = external_storage_of(tensor)) {
      const auto range = external->range();
      if (files_.insert(range->file().real_path()).second) stored_ += range->file().size();
      copied_ += range->size();
      if (copied_ > arrays::most_array_bytes(stored_)) {
        throw LimitError(
            strformat("its tensors would take more than {} bytes, the limit for data files of {}",
                      arrays::most_array_bytes(stored_), stored_));
      }
    }
    return Array::from_tensor(tensor);
  }

 private:
  std::set<std::filesystem::path> files_;
  uint64_t stored_ = 0;
  uint64_t copied_ = 0;
};

Datum datum_of(const SequenceData& sequence, TensorCopier& copier);

Array keys_of(const MapData& map) {
  if (map.key_type == DataType::kString) {
    return Array::from_strings({std::ssize(map.string_keys)}, map.string_keys);
  }
  if (!is_integer(map.key_type) || bit_width(map.key_type) < 8) {
    throw FormatError(strformat("a map cannot have keys of {}", to_string(map.key_type)));
  }
  std::string bytes;
  for (const int64_t& key : map.keys) {
    bytes += to_chars(std::as_bytes(std::span(&key, 1)).first(bit_width(map.key_type) / 8));
  }
  return Array::from_bytes(map.key_type, {std::ssize(map.keys)}, to_bytes(bytes));
}

Datum datum_of(const MapData& map, TensorCopier& copier,
               DataType dtype_if_empty = DataType::kFloat) {
  const std::vector<Datum> items =
      map.values ? datum_of(*map.values, copier).items : std::vector<Datum>();
  const DataType dtype = items.empty() ? dtype_if_empty : items.front().array.dtype();
  std::vector<std::string> strings;
  std::string bytes;
  for (const Datum& item : items) {
    if (item.array.dtype() != dtype || item.array.element_count() != 1) {
      throw FormatError("the values of a map must be single elements of one type");
    }
    if (dtype == DataType::kString) {
      strings.push_back(item.array.strings().front());
    } else {
      bytes += to_chars(item.array.bytes());
    }
  }
  const std::vector<int64_t> dims = {std::ssize(items)};
  return Datum::map(keys_of(map), dtype == DataType::kString
                                      ? Array::from_strings(dims, std::move(strings))
                                      : Array::from_bytes(dtype, dims, to_bytes(bytes)));
}

Datum datum_of(const OptionalData& optional, TensorCopier& copier) {
  Datum list = datum_of(static_cast<const SequenceData&>(optional), copier);
  return list.items.empty() ? Datum() : std::move(list.items.front());
}

Datum datum_of(const SequenceData& sequence, TensorCopier& copier) {
  if (!sequence.sparse_tensors.empty()) throw FormatError("sparse tensors are not supported");
  std::vector<Datum> items;
  items.reserve(sequence.tensors.size());
  for (const Ref<Tensor>& tensor : sequence.tensors) items.emplace_back(copier.copy(*tensor));
  for (const SequenceData& item : sequence.sequences) items.push_back(datum_of(item, copier));
  for (const MapData& item : sequence.maps) items.push_back(datum_of(item, copier));
  for (const OptionalData& item : sequence.optionals) items.push_back(datum_of(item, copier));
  return Datum::sequence(std::move(items));
}

// A TensorProto would pass for an empty container, since its fields are merely unknown there.
template <typename Data>
void require_understood(const Data& data, std::string_view kind) {
  if (!data.residue.unknown_fields.empty())
    throw FormatError(strformat("it does not hold {}", kind));
}

MapData map_message(const Datum& map) {
  const Array& keys = map.items.at(0).array;
  const Array& values = map.items.at(1).array;
  MapData data;
  data.key_type = keys.dtype();
  if (keys.dtype() == DataType::kString) {
    data.string_keys.assign(keys.strings().begin(), keys.strings().end());
  } else {
    data.keys = to_int64s(*keys.to_tensor());
  }
  data.values.emplace().kind = ElementKind::kTensor;
  const auto width = static_cast<size_t>(bit_width(values.dtype()) / 8);
  for (size_t i = 0; i < values.element_count(); ++i) {
    data.values->tensors.push_back(
        values.dtype() == DataType::kString
            ? Tensor::from_strings({}, {values.strings()[i]})
            : Tensor::from_buffer(values.dtype(), {},
                                  {values.bytes().subspan(i * width, width), values.owner()}));
  }
  return data;
}

SequenceData sequence_message(const Datum& sequence, size_t depth) {
  check_nesting(depth, "sequences");
  SequenceData data;
  data.kind = ElementKind::kTensor;
  for (const Datum& item : sequence.items) {
    if (item.kind != sequence.items.front().kind || item.kind == Datum::Kind::kNone) {
      throw FormatError("the items of a sequence must be all tensors, all sequences or all maps");
    }
    if (item.kind == Datum::Kind::kTensor) {
      data.tensors.push_back(item.array.to_tensor());
    } else if (item.kind == Datum::Kind::kMap) {
      data.kind = ElementKind::kMap;
      data.maps.push_back(map_message(item));
    } else {
      data.kind = ElementKind::kSequence;
      data.sequences.push_back(sequence_message(item, depth + 1));
    }
  }
  return data;
}

// Text of one kind of message is refused as another, since its fields go by name.
MessageNames names_in_text(const Source& source) {
  const auto name_or_empty = [](const auto& read) -> std::string {
    try {
      return read();
    } catch (const Error&) {
      return {};
    }
  };
  MessageNames names;
  names.as_tensor = name_or_empty([&] { return std::string(decode_tensor(source)->name()); });
  const auto try_container = [&](auto* decode) {
    if (!names.as_container.empty()) return;
    names.as_container = name_or_empty([&] { return decode(source, {}).name.value_or(""); });
  };
  try_container(decode_sequence);
  try_container(decode_optional);
  try_container(decode_map);
  return names;
}

}  // namespace

bool is_message_file(const std::filesystem::path& path) {
  return path.extension() == ".pb" || format_of(path) != Format::kBinary;
}

NamedDatum load_message(const std::filesystem::path& path, const Type* type) {
  const auto convert = [&](const auto& read) {
    try {
      return read();
    } catch (const Error&) {
      rethrow_with_context("cannot read " + quote(path.native()));
    }
  };
  const Source source = Source::file(path);
  TensorCopier copier;
  switch (type ? type->kind() : TypeKind::kTensor) {
    case TypeKind::kSequence:
      return convert([&copier, data = decode_sequence(source)] {
        require_understood(data, "a sequence");
        return NamedDatum{data.name.value_or(""), datum_of(data, copier)};
      });
    case TypeKind::kOptional:
      return convert([&copier, data = decode_optional(source)] {
        require_understood(data, "an optional");
        return NamedDatum{data.name.value_or(""), datum_of(data, copier)};
      });
    case TypeKind::kMap:
      return convert([&copier, type, data = decode_map(source)] {
        require_understood(data, "a map");
        return NamedDatum{data.name.value_or(""), datum_of(data, copier, type->dtype())};
      });
    default:
      return convert([tensor = decode_tensor(source)] {
        if (!is_known(tensor->dtype())) throw FormatError("it holds no tensor of a known type");
        return NamedDatum{std::string(tensor->name()), Array::from_tensor(*tensor)};
      });
  }
}

void write_message(const NamedDatum& value, Format format, Sink& sink) {
  const auto write = [&](Message message) {
    const std::vector<std::string> losses = encode(message, sink, format);
    if (!losses.empty()) throw FormatError(losses.front() + "; use .pb");
  };
  const auto write_container = [&](auto data) {
    data.name = value.name;
    write(data);
  };
  switch (value.datum.kind) {
    case Datum::Kind::kTensor: {
      const Ref<Tensor> tensor = value.datum.array.to_tensor();
      if (!value.name.empty()) tensor->set_name(value.name);
      write(*tensor);
      break;
    }
    case Datum::Kind::kSequence:
      write_container(sequence_message(value.datum, 0));
      break;
    case Datum::Kind::kMap:
      write_container(map_message(value.datum));
      break;
    case Datum::Kind::kNone:
      write_container(OptionalData());
  }
}

MessageNames peek_message_names(const std::filesystem::path& path) {
  if (format_of(path) != Format::kBinary) return names_in_text(Source::file(path));
  const InputFile file(path);
  const MappedFile mapped(file);
  MessageNames names;
  try {
    for (WireReader in(to_chars(mapped.bytes())); in.next();) {
      if (in.key() == bytes_key(field::tensor::kName)) names.as_tensor = in.bytes();
      if (in.key() == bytes_key(field::sequence::kName)) names.as_container = in.bytes();
    }
  } catch (const WireError&) {
    names = {};
  }
  file.check_unchanged(*file.descriptor());
  return names;
}

}  // namespace onnxkit
