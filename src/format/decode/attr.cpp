#include <algorithm>

#include "format/attr_fields.h"
#include "format/decode/decode.h"
#include "format/float_bits.h"
#include "support/endian.h"
#include "support/strings.h"

namespace onnxkit::decoding {
namespace {

namespace f = field::attr;

bool is_known_type(int64_t number) {
  return number >= 0 && number < static_cast<int64_t>(kAttrValueFields.size());
}

// The type of the value that this field holds; kUndefined for any other field.
AttrType type_held_by(const WireReader& in) {
  const auto* found = std::find(kAttrValueFields.begin(), kAttrValueFields.end(), in.field());
  if (found == kAttrValueFields.end()) return AttrType::kUndefined;
  const auto type = static_cast<AttrType>(found - kAttrValueFields.begin());
  const bool fits = in.type() == WireType::kBytes
                        ? type != AttrType::kFloat && type != AttrType::kInt
                    : in.type() == WireType::kVarint
                        ? type == AttrType::kInt || type == AttrType::kInts
                        : in.type() == WireType::kFixed32 &&
                              (type == AttrType::kFloat || type == AttrType::kFloats);
  return fits ? type : AttrType::kUndefined;
}

// What decides which field holds the value. It comes last in the message, so it is read first.
struct Header {
  explicit Header(std::string_view bytes) {
    std::optional<AttrType> declared;
    for (WireReader in(bytes); in.next();) {
      if (in.key() == bytes_key(f::kName)) {
        name = in.bytes();
      } else if (in.key() == bytes_key(f::kRefAttrName)) {
        reference = in.bytes();
      } else if (in.key() == varint_key(f::kType)) {
        declared =
            is_known_type(in.integer()) ? static_cast<AttrType>(in.int32()) : AttrType::kUndefined;
      } else if (type == AttrType::kUndefined) {
        type = type_held_by(in);  // The first version of ONNX had no type field.
      }
    }
    type = declared.value_or(type);
  }

  std::string_view name;
  std::string_view reference;
  AttrType type = AttrType::kUndefined;
};

// Gathers the occurrences of the value's field, and builds the attribute from them.
class ValueBuilder {
 public:
  ValueBuilder(const Header& header, DecodeContext& context, Scope* scope)
      : header_(header), context_(context), scope_(scope) {}

  void add(const WireReader& in) {
    switch (header_.type) {
      case AttrType::kInt:
      case AttrType::kFloat:
        number_ = in.integer();
        break;
      case AttrType::kString:
        text_ = in.bytes();
        break;
      case AttrType::kInts:
        in.append_integers(integers_);
        break;
      case AttrType::kFloats:
      case AttrType::kTensor:
      case AttrType::kSparseTensor:
      case AttrType::kGraph:
      case AttrType::kTypeProto:
        single_.add(in.bytes());
        break;
      default:
        items_.push_back(in.bytes());
    }
  }

  Ref<Attr> build() {
    const std::string_view name = header_.name;
    if (!header_.reference.empty()) return Attr::reference(name, header_.reference, header_.type);
    switch (header_.type) {
      case AttrType::kInt:
        return Attr::of_int(name, number_);
      case AttrType::kFloat:
        return Attr::of_float(name, widen_float_bits(static_cast<uint32_t>(number_)));
      case AttrType::kString:
        return Attr::of_string(name, std::string(text_));
      case AttrType::kInts:
        return Attr::of_ints(name, std::move(integers_));
      case AttrType::kFloats:
        return Attr::of_floats(name, floats());
      case AttrType::kStrings:
        return Attr::of_strings(name, std::vector<std::string>(items_.begin(), items_.end()));
      case AttrType::kTensors:
        return Attr::of_tensors(name, tensors(read_tensor));
      case AttrType::kSparseTensors:
        return Attr::of_sparse_tensors(name, tensors(read_sparse_tensor));
      case AttrType::kGraphs:
        return build_graphs();
      case AttrType::kTypeProtos:
        return build_types();
      default:
        return build_message();
    }
  }

 private:
  Ref<Attr> build_message() {
    const std::string_view name = header_.name;
    const std::string_view bytes = single_.bytes();
    if (!single_) return Attr::declaration(name, header_.type);
    switch (header_.type) {
      case AttrType::kTensor:
        return Attr::of_tensor(name, read_tensor(bytes, context_));
      case AttrType::kSparseTensor:
        return Attr::of_tensor(name, read_sparse_tensor(bytes, context_));
      case AttrType::kGraph:
        return Attr::of_graph(name, *read_graph(bytes, context_, scope_));
      default:
        return Attr::of_type(name, read_type(bytes));
    }
  }

  std::vector<double> floats() const {
    const Bytes packed = to_bytes(single_.bytes());
    if (packed.size() % 4 != 0) throw WireError("a list of floats ends in the middle of one");
    std::vector<double> values(packed.size() / 4);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] =
          widen_float_bits(static_cast<uint32_t>(load_little_endian(packed.subspan(4 * i, 4))));
    }
    return values;
  }

  std::vector<Ref<Tensor>> tensors(Ref<Tensor> (*read)(std::string_view, DecodeContext&)) {
    std::vector<Ref<Tensor>> values;
    values.reserve(items_.size());
    for (const std::string_view item : items_) values.push_back(read(item, context_));
    return values;
  }

  Ref<Attr> build_graphs() {
    std::vector<Ref<Graph>> held;
    std::vector<Graph*> graphs;
    graphs.reserve(items_.size());
    for (const std::string_view item : items_) {
      graphs.push_back(held.emplace_back(read_graph(item, context_, scope_)).get());
    }
    return Attr::of_graphs(header_.name, graphs);
  }

  Ref<Attr> build_types() const {
    std::vector<TypeAndShape> types;
    types.reserve(items_.size());
    for (const std::string_view item : items_) types.push_back(read_type(item));
    return Attr::of_types(header_.name, std::move(types));
  }

  const Header& header_;
  DecodeContext& context_;
  Scope* scope_;
  int64_t number_ = 0;
  std::string_view text_;
  std::vector<int64_t> integers_;
  SingleMessage single_;
  std::vector<std::string_view> items_;
};

}  // namespace

Ref<Attr> read_attr(std::string_view bytes, DecodeContext& context, Scope* scope) {
  const Header header(bytes);
  const bool takes_value = header.type != AttrType::kUndefined && header.reference.empty();
  ValueBuilder value(header, context, scope);
  std::optional<std::string> doc_string;

  WireReader in(bytes);
  while (in.next()) {
    if (in.key() == bytes_key(f::kName) || in.key() == bytes_key(f::kRefAttrName)) continue;
    if (in.key() == varint_key(f::kType) && is_known_type(in.integer())) continue;
    if (takes_value && type_held_by(in) == header.type) {
      value.add(in);
    } else if (in.key() == bytes_key(f::kDocString)) {
      doc_string = in.bytes();
    } else {
      in.keep();  // The value fields of other types too.
    }
  }

  Ref<Attr> attr = value.build();
  attr->set_doc_string(std::move(doc_string));
  attr->set_residue(in.take_residue());
  return attr;
}

}  // namespace onnxkit::decoding
