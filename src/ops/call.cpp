#include "onnxkit/ops/call.h"

#include <algorithm>
#include <limits>

#include "ir/scopes.h"
#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"
#include "support/strings.h"
#include "symbolic/work_limit.h"

namespace onnxkit {
namespace {

// Reading an element, and what a rule then does with it, in the units of WorkLimit.
constexpr uint64_t kWorkPerElement = 4;

const Tensor* readable_constant(const Fact& fact) {
  const Tensor* tensor = fact.constant.get();
  return tensor && tensor->element_count() <= limits::kMaxInferredList ? tensor : nullptr;
}

// A tensor whose file is missing is not known, which is no fault of the node.
template <typename Read>
auto try_to_read(const Tensor& tensor, Read read) -> std::optional<decltype(read(tensor))> {
  WorkLimit::charge(tensor.element_count() * kWorkPerElement);
  try {
    return read(tensor);
  } catch (const Error&) {
    return std::nullopt;
  }
}

template <typename T>
T or_missing(std::optional<T> value, std::string_view name) {
  if (!value) throw ShapeError(strformat("it needs the attribute {}", quote(name)));
  return *value;
}

}  // namespace

const Fact& OpCall::input(size_t index) const noexcept {
  static const Fact kNothing;
  return has_input(index) ? *inputs_[index] : kNothing;
}

const Dims* OpCall::shape(size_t index) const noexcept {
  const Fact& fact = input(index);
  return fact.shape && !fact.container ? &*fact.shape : nullptr;
}

Dims OpCall::shape_of_rank(size_t index, size_t rank) const {
  const Dims* dims = shape(index);
  if (!dims && rank > limits::kMaxInferredList) {
    throw ShapeError(strformat("input {} would need {} dimensions, and the limit is {}", index,
                               rank, limits::kMaxInferredList));
  }
  if (!dims) return Dims(rank);
  if (dims->size() != rank) {
    throw ShapeError(strformat("input {} must have rank {}, but has the shape {}", index, rank,
                               escape(to_string(*dims))));
  }
  return *dims;
}

std::optional<std::vector<Expr>> OpCall::elements(size_t index) const {
  const Fact& fact = input(index);
  if (fact.values && fact.denominator == 1) return fact.values;
  if (const auto numbers = ints(index)) return std::vector<Expr>(numbers->begin(), numbers->end());
  const Dims* dims = shape(index);
  const int64_t count = dims ? product(*dims).number().value_or(-1) : -1;
  if (count < 0 || static_cast<size_t>(count) > limits::kMaxTrackedElements) return std::nullopt;
  return std::vector<Expr>(count);
}

Expr OpCall::scalar(size_t index) const {
  const Fact& fact = input(index);
  return fact.values && fact.values->size() == 1 && fact.denominator == 1 ? fact.values->front()
                                                                          : Expr();
}

std::optional<std::vector<int64_t>> OpCall::ints(size_t index) const {
  const Fact& fact = input(index);
  if (fact.values && fact.denominator == 1 && std::ranges::all_of(*fact.values, &Expr::is_number)) {
    std::vector<int64_t> numbers;
    numbers.reserve(fact.values->size());
    for (const Expr& value : *fact.values) numbers.push_back(*value.number());
    return numbers;
  }
  if (const Dims* dims = shape(index); dims && std::ranges::count(*dims, Expr(0)) > 0) {
    return std::vector<int64_t>();
  }
  const Tensor* tensor = readable_constant(fact);
  if (!tensor || tensor->dtype() == DataType::kUint64 ||
      (!is_integer(tensor->dtype()) && tensor->dtype() != DataType::kBool)) {
    return std::nullopt;
  }
  return try_to_read(*tensor, to_int64s);
}

std::optional<std::vector<double>> OpCall::reals(size_t index) const {
  const Fact& fact = input(index);
  if (const Tensor* tensor = readable_constant(fact)) return try_to_read(*tensor, to_doubles);
  // Any other quotient was rounded to the element type.
  if (fact.values && fact.denominator > 1 && (fact.denominator & (fact.denominator - 1)) == 0) {
    std::vector<double> numbers;
    for (const Expr& value : *fact.values) {
      if (!value.is_number()) return std::nullopt;
      numbers.push_back(static_cast<double>(*value.number()) /
                        static_cast<double>(fact.denominator));
    }
    return numbers;
  }
  if (const auto numbers = ints(index))
    return std::vector<double>(numbers->begin(), numbers->end());
  return std::nullopt;
}

bool OpCall::has_output(size_t index) const noexcept {
  return index < output_count() && !is_omitted_output(*node_.output(index));
}

const Attr* OpCall::attr(std::string_view name) const noexcept {
  const auto found = std::ranges::find(attrs_, name, &Attr::name);
  return found == attrs_.end() ? nullptr : *found;
}

const Attr* OpCall::typed_attr(std::string_view name, AttrType type) const {
  const Attr* found = attr(name);
  if (found && (found->type() != type || !found->has_value())) {
    throw ShapeError(strformat("attribute {} must hold {}", quote(name), to_string(type)));
  }
  return found;
}

template <typename T>
const T* OpCall::default_of(std::string_view name) const {
  const AttrSpec* spec = schema_ ? schema_->find_attr(name) : nullptr;
  return spec ? std::get_if<T>(&spec->default_value) : nullptr;
}

int64_t OpCall::int_attr(std::string_view name, std::optional<int64_t> fallback) const {
  if (const Attr* found = typed_attr(name, AttrType::kInt)) return found->as_int();
  const auto* standard = default_of<int64_t>(name);
  return standard ? *standard : or_missing(fallback, name);
}

double OpCall::float_attr(std::string_view name, std::optional<double> fallback) const {
  if (const Attr* found = typed_attr(name, AttrType::kFloat)) {
    return static_cast<float>(found->as_float());  // As it is once saved.
  }
  const auto* standard = default_of<double>(name);
  return standard ? *standard : or_missing(fallback, name);
}

std::string_view OpCall::string_attr(std::string_view name,
                                     std::optional<std::string_view> fallback) const {
  if (const Attr* found = typed_attr(name, AttrType::kString)) return found->as_string();
  const auto* standard = default_of<std::string>(name);
  return standard ? *standard : or_missing(fallback, name);
}

const std::vector<int64_t>* OpCall::ints_attr(std::string_view name) const {
  const Attr* found = typed_attr(name, AttrType::kInts);
  return found ? &found->as_ints() : default_of<std::vector<int64_t>>(name);
}

const std::vector<double>* OpCall::floats_attr(std::string_view name) const {
  const Attr* found = typed_attr(name, AttrType::kFloats);
  return found ? &found->as_floats() : default_of<std::vector<double>>(name);
}

const std::vector<std::string>* OpCall::strings_attr(std::string_view name) const {
  const Attr* found = typed_attr(name, AttrType::kStrings);
  return found ? &found->as_strings() : default_of<std::vector<std::string>>(name);
}

Tensor* OpCall::tensor_attr(std::string_view name) const {
  const Attr* found = typed_attr(name, AttrType::kTensor);
  return found ? &found->as_tensor() : nullptr;
}

DataType OpCall::dtype_attr(std::string_view name, std::optional<DataType> fallback) const {
  const int64_t number =
      int_attr(name, fallback ? std::optional(static_cast<int64_t>(*fallback)) : std::nullopt);
  if (number == 0 && fallback) return *fallback;
  if (number < 0 || number > std::numeric_limits<int32_t>::max() ||
      (number > 0 && !is_known(static_cast<DataType>(number)))) {
    throw ShapeError(
        strformat("attribute {} is {}, which is no element type", quote(name), number));
  }
  return static_cast<DataType>(number);
}

size_t normalize_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw ShapeError(strformat("there is no axis {} in rank {}", axis, rank));
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

}  // namespace onnxkit
