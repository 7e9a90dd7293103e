#include "ops/facts.h"

#include <algorithm>
#include <cmath>

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"
#include "support/hash.h"

namespace onnxkit {
namespace {

// Enough for the scales of a Resize. Longer lists of floats are weights.
constexpr size_t kMostTrackedFloats = 8;
constexpr int64_t kLargestDenominator = 1024;
constexpr double kLargestNumerator = 1 << 23;

void track_floats(Fact& fact, const std::vector<double>& numbers) {
  for (int64_t denominator = 1; denominator <= kLargestDenominator; denominator *= 2) {
    const auto scale = static_cast<double>(denominator);
    const auto is_whole = [&](double number) {
      if (number == 0) return !std::signbit(number);
      return std::abs(number * scale) <= kLargestNumerator &&
             number * scale == std::floor(number * scale);
    };
    if (!std::ranges::all_of(numbers, is_whole)) continue;
    fact.denominator = denominator;
    fact.values.emplace();
    for (const double number : numbers) {
      fact.values->emplace_back(static_cast<int64_t>(number * scale));
    }
    return;
  }
}

void track_integers(Fact& fact, const std::vector<int64_t>& numbers) {
  fact.values.emplace();
  fact.values->reserve(numbers.size());
  for (const int64_t number : numbers) {
    fact.values->push_back(number < 0 && !is_signed(fact.dtype) ? Expr() : Expr(number));
  }
}

bool same_size(const Expr& a, const Expr& b) noexcept {
  return a.is_unknown() ? b.is_unknown() : a == b;
}

bool same_sizes(const std::optional<Dims>& a, const std::optional<Dims>& b) noexcept {
  return a && b ? std::ranges::equal(*a, *b, same_size) : !a && !b;
}

std::optional<Dims> common_sizes(const std::optional<Dims>& a, const std::optional<Dims>& b) {
  if (!a || !b || a->size() != b->size()) return std::nullopt;
  Dims common = *a;
  for (size_t i = 0; i < common.size(); ++i) {
    if (common[i] != (*b)[i]) common[i] = Expr();
  }
  return common;
}

}  // namespace

Fact fact_of_shape(const Tensor& tensor) {
  return Fact::tensor(tensor.dtype(), Dims(tensor.dims().begin(), tensor.dims().end()));
}

Fact fact_of_constant(Tensor& tensor) {
  Fact fact = fact_of_shape(tensor);
  fact.constant = &tensor;
  const DataType dtype = tensor.dtype();
  const uint64_t count = tensor.element_count();
  try {
    if (count <= limits::kMaxTrackedElements && (is_integer(dtype) || dtype == DataType::kBool)) {
      track_integers(fact, to_int64s(tensor));
    } else if (count <= kMostTrackedFloats && is_floating_point(dtype)) {
      track_floats(fact, to_doubles(tensor));
    }
  } catch (const Error&) {
    fact.constant = nullptr;  // Its file is missing, say, which the checker reports.
  }
  return fact;
}

Fact fact_of_type(const Type* type) {
  if (!type || type->kind() == TypeKind::kUnknown) return {};
  Fact fact{.dtype = type->dtype()};
  if (type->kind() != TypeKind::kTensor) fact.container = type->clone();
  return fact;
}

Fact type_only(const Fact& fact) { return {.dtype = fact.dtype, .container = fact.container}; }

bool has_kind(const Fact& fact, TypeKind kind) noexcept {
  if (fact.container) return fact.container->kind() == kind;
  return kind == TypeKind::kTensor && (fact.has_type() || fact.shape);
}

bool may_have_same_type(const Fact& a, const Fact& b) noexcept {
  if (!a.has_type() || !b.has_type()) return true;
  if (!a.container || !b.container) return !a.container && !b.container && a.dtype == b.dtype;
  if (a.dtype == DataType::kUndefined || b.dtype == DataType::kUndefined) {
    return a.container->kind() == b.container->kind();
  }
  return *a.container == *b.container;
}

bool same_fact(const Fact& a, const Fact& b) noexcept {
  return a.dtype == b.dtype && a.constant == b.constant && a.denominator == b.denominator &&
         (a.container && b.container ? *a.container == *b.container : a.container == b.container) &&
         same_sizes(a.shape, b.shape) && same_sizes(a.values, b.values) &&
         same_size(a.length, b.length) &&
         (a.items && b.items ? std::ranges::equal(*a.items, *b.items, same_fact)
                             : a.items == b.items);
}

uint64_t hash_fact(const Fact& fact) noexcept {
  uint64_t hash = hash_combine(static_cast<uint64_t>(fact.dtype) + fact.length.hash(),
                               std::hash<const Tensor*>()(fact.constant.get()));
  for (const auto* sizes : {&fact.shape, &fact.values}) {
    if (!*sizes) continue;
    for (const Expr& size : **sizes) hash = hash_combine(hash + 1, size.hash());
  }
  if (fact.items && !fact.items->empty()) hash = hash_combine(hash, hash_fact(fact.items->back()));
  return hash;
}

Fact either(const Fact& a, const Fact& b) {
  if (same_fact(a, b)) return a;
  Fact result = type_only(a.dtype != DataType::kUndefined || !b.has_type() ? a : b);
  if (a.length == b.length) result.length = a.length;
  if (a.length == 0 || b.length == 0) {
    result.shape = a.length == 0 ? b.shape : a.shape;
  } else {
    result.shape = common_sizes(a.shape, b.shape);
  }
  if (a.denominator == 1 && b.denominator == 1 && a.shape == b.shape) {
    result.values = common_sizes(a.values, b.values);
    if (result.values && std::ranges::all_of(*result.values, &Expr::is_unknown))
      result.values.reset();
  }
  if (a.items && b.items && a.items->size() == b.items->size()) {
    std::vector<Fact> items(a.items->size());
    std::ranges::transform(*a.items, *b.items, items.begin(), either);
    result.items = std::make_shared<const std::vector<Fact>>(std::move(items));
  }
  return result;
}

void transform_sizes(Fact& fact, const std::function<Expr(const Expr&)>& change) {
  for (auto* sizes : {&fact.shape, &fact.values}) {
    if (!*sizes) continue;
    for (Expr& size : **sizes) size = change(size);
  }
  if (fact.container) fact.length = change(fact.length);
  if (!fact.items) return;
  std::vector<Fact> items = *fact.items;
  for (Fact& item : items) transform_sizes(item, change);
  fact.items = std::make_shared<const std::vector<Fact>>(std::move(items));
}

Fact sequence_like(const Fact& item, Expr length) {
  return {.dtype = item.dtype,
          .container = Type::sequence(item.type()),
          .shape = item.shape,
          .length = std::move(length)};
}

Fact sequence_of(DataType dtype, std::vector<Fact> items) {
  Fact common = Fact::tensor(dtype);
  for (const Fact& item : items) {
    common.shape = &item == items.data() ? item.shape : common_sizes(common.shape, item.shape);
  }
  Fact sequence = sequence_like(common, static_cast<int64_t>(items.size()));
  if (items.size() <= limits::kMaxTrackedElements) {
    sequence.items = std::make_shared<const std::vector<Fact>>(std::move(items));
  }
  return sequence;
}

Fact item_of(const Fact& container) {
  if (!container.container) return {};
  if (container.items && container.items->size() == 1) return container.items->front();
  Fact item = fact_of_type(container.container->element());
  item.shape = container.shape;
  return item;
}

}  // namespace onnxkit
