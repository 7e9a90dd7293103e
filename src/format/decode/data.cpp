#include "format/decode/decode.h"
#include "format/fields.h"
#include "support/nesting.h"

namespace onnxkit::decoding {
namespace {

namespace f = field::sequence;

bool is_element(const WireReader& in) {
  return in.type() == WireType::kBytes && in.field() >= f::kTensors && in.field() <= f::kOptionals;
}

void add_element(SequenceData& data, uint32_t field, std::string_view bytes, DecodeContext& context,
                 size_t depth) {
  switch (field) {
    case f::kTensors:
      data.tensors.push_back(read_tensor(bytes, context));
      break;
    case f::kSparseTensors:
      data.sparse_tensors.push_back(read_sparse_tensor(bytes, context));
      break;
    case f::kSequences:
      data.sequences.push_back(read_sequence(bytes, context, depth + 1));
      break;
    case f::kMaps:
      data.maps.push_back(read_map(bytes, context, depth + 1));
      break;
    default:
      data.optionals.push_back(read_optional(bytes, context, depth + 1));
  }
}

// The two messages differ only in whether the fields of the elements are repeated.
void read_container(SequenceData& data, bool repeated, std::string_view bytes,
                    DecodeContext& context, size_t depth) {
  check_nesting(depth, "sequences, maps and optionals");
  std::array<SingleMessage, f::kOptionals + 1> singles;
  WireReader in(bytes);
  while (in.next()) {
    if (in.key() == bytes_key(f::kName)) {
      data.name = in.bytes();
    } else if (in.key() == varint_key(f::kElemType)) {
      data.kind = static_cast<ElementKind>(in.int32());
    } else if (!is_element(in)) {
      in.keep();
    } else if (repeated) {
      add_element(data, in.field(), in.bytes(), context, depth);
    } else {
      singles[in.field()].add(in.bytes());
    }
  }
  for (uint32_t field = f::kTensors; field < singles.size(); ++field) {
    if (singles[field]) add_element(data, field, singles[field].bytes(), context, depth);
  }
  data.residue = in.take_residue();
}

}  // namespace

SequenceData read_sequence(std::string_view bytes, DecodeContext& context, size_t depth) {
  SequenceData data;
  read_container(data, true, bytes, context, depth);
  return data;
}

OptionalData read_optional(std::string_view bytes, DecodeContext& context, size_t depth) {
  OptionalData data;
  read_container(data, false, bytes, context, depth);
  return data;
}

MapData read_map(std::string_view bytes, DecodeContext& context, size_t depth) {
  MapData data;
  SingleMessage values;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(field::map::kName):
        data.name = in.bytes();
        break;
      case varint_key(field::map::kKeyType):
        data.key_type = static_cast<DataType>(in.int32());
        break;
      case varint_key(field::map::kKeys):
      case bytes_key(field::map::kKeys):
        in.append_integers(data.keys);
        break;
      case bytes_key(field::map::kStringKeys):
        data.string_keys.emplace_back(in.bytes());
        break;
      case bytes_key(field::map::kValues):
        values.add(in.bytes());
        break;
      default:
        in.keep();
    }
  }
  if (values) data.values = read_sequence(values.bytes(), context, depth + 1);
  data.residue = in.take_residue();
  return data;
}

}  // namespace onnxkit::decoding
