#include "passes/node_equality.h"

#include <algorithm>
#include <bit>

#include "ir/scopes.h"
#include "onnxkit/tensor/compare.h"
#include "support/hash.h"

namespace onnxkit {
namespace {

uint64_t bits(double value) { return std::bit_cast<uint64_t>(value); }

template <typename T>
bool same_or_both_null(const Ref<T>& a, const Ref<T>& b) {
  return a && b ? *a == *b : !a && !b;
}

bool same_type(const TypeAndShape& a, const TypeAndShape& b) {
  return same_or_both_null(a.type, b.type) && same_or_both_null(a.shape, b.shape);
}

bool same_tensor(const Ref<Tensor>& a, const Ref<Tensor>& b) { return same_content(*a, *b); }

bool same_attr(const Attr& a, const Attr& b) {
  if (a.type() != b.type() || a.unknown_fields() != b.unknown_fields()) return false;
  if (!a.has_value() || !b.has_value()) {
    return a.is_reference() && a.reference_target() == b.reference_target();
  }
  switch (a.type()) {
    case AttrType::kFloat:
      return bits(a.as_float()) == bits(b.as_float());
    case AttrType::kInt:
      return a.as_int() == b.as_int();
    case AttrType::kString:
      return a.as_string() == b.as_string();
    case AttrType::kFloats:
      return std::ranges::equal(a.as_floats(), b.as_floats(), {}, bits, bits);
    case AttrType::kInts:
      return a.as_ints() == b.as_ints();
    case AttrType::kStrings:
      return a.as_strings() == b.as_strings();
    case AttrType::kTensor:
    case AttrType::kTensors:
    case AttrType::kSparseTensor:
    case AttrType::kSparseTensors:
      return std::ranges::equal(a.tensors(), b.tensors(), same_tensor);
    case AttrType::kTypeProto:
      return same_type(a.as_type(), b.as_type());
    case AttrType::kTypeProtos:
      return std::ranges::equal(a.as_types(), b.as_types(), same_type);
    default:
      return false;
  }
}

uint64_t hash_type(const TypeAndShape& type, uint64_t hash) {
  return hash_bytes(to_bytes(to_string(type.type.get(), type.shape.get())), hash);
}

uint64_t hash_attr(const Attr& attr, uint64_t (*hash_tensor)(const Tensor&)) {
  uint64_t hash = hash_bytes(to_bytes(attr.name()), static_cast<uint64_t>(attr.type()));
  if (!attr.has_value()) return hash_bytes(to_bytes(attr.reference_target()), hash);
  switch (attr.type()) {
    case AttrType::kFloat:
      return hash_combine(hash, bits(attr.as_float()));
    case AttrType::kInt:
      return hash_combine(hash, static_cast<uint64_t>(attr.as_int()));
    case AttrType::kString:
      return hash_bytes(to_bytes(attr.as_string()), hash);
    case AttrType::kFloats:
      return hash_bytes(std::as_bytes(std::span(attr.as_floats())), hash);
    case AttrType::kInts:
      return hash_bytes(std::as_bytes(std::span(attr.as_ints())), hash);
    case AttrType::kStrings:
      for (const std::string& text : attr.as_strings()) hash = hash_bytes(to_bytes(text), hash);
      return hash;
    case AttrType::kTypeProto:
      return hash_type(attr.as_type(), hash);
    case AttrType::kTypeProtos:
      for (const TypeAndShape& type : attr.as_types()) hash = hash_type(type, hash);
      return hash;
    default:
      for (const Ref<Tensor>& tensor : attr.tensors()) {
        hash = hash_combine(hash, hash_tensor(*tensor));
      }
      return hash;
  }
}

bool same_attrs(const Node& a, const Node& b) {
  const auto same = [](const Attr* x, const Attr* y) {
    return x->name() == y->name() && same_attr(*x, *y);
  };
  if (std::ranges::equal(a.attrs(), b.attrs(), {}, &Attr::name, &Attr::name)) {
    return std::ranges::equal(a.attrs(), b.attrs(), same);
  }
  const auto sorted = [](const Node& node) {
    std::vector<const Attr*> attrs(node.attrs().begin(), node.attrs().end());
    std::ranges::sort(attrs, {}, &Attr::name);
    return attrs;
  };
  return std::ranges::equal(sorted(a), sorted(b), same);
}

}  // namespace

bool same_computation(const Node& a, const Node& b) {
  // Which outputs are asked for can change the others, as it does for Split.
  const auto is_omitted = [](const Value* value) { return is_omitted_output(*value); };
  return a.op() == b.op() &&
         std::equal(a.inputs().begin(), a.inputs().end(), b.inputs().begin(), b.inputs().end()) &&
         std::ranges::equal(a.outputs(), b.outputs(), {}, is_omitted, is_omitted) &&
         a.unknown_fields() == b.unknown_fields() && same_attrs(a, b);
}

uint64_t computation_hash(const Node& node, uint64_t (*hash_tensor)(const Tensor&)) {
  uint64_t hash = hash_combine(1, node.op().hash());
  for (const Value* value : node.inputs()) {
    hash = hash_combine(hash, reinterpret_cast<uintptr_t>(value));
  }
  for (const Value* value : node.outputs()) {
    hash = hash_combine(hash, is_omitted_output(*value) ? 1 : 2);
  }
  uint64_t attrs = 0;  // A sum does not depend on their order.
  for (const Attr* attr : node.attrs()) attrs += hash_attr(*attr, hash_tensor);
  if (node.has_annotations()) hash = hash_bytes(to_bytes(node.unknown_fields()), hash);
  return hash_combine(hash, attrs);
}

}  // namespace onnxkit
