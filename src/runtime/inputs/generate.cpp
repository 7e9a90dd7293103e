#include <algorithm>
#include <array>
#include <cstring>

#include "onnxkit/support/limits.h"
#include "onnxkit/tensor/elements.h"
#include "runtime/inputs/demands.h"
#include "support/hash.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace generation {
namespace {

constexpr size_t kItemsInContainer = 3;

// SplitMix64. The distributions of <random> differ between standard libraries.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  int64_t between(int64_t least, int64_t most) {
    if (most <= least) return least;
    return least + static_cast<int64_t>(next() % (static_cast<uint64_t>(most - least) + 1));
  }

  /// Close to the standard normal distribution, and within 3.5 of 0.
  double normal() {
    const uint64_t bits = next();
    int64_t sum = 0;
    for (int shift = 0; shift < 64; shift += 16)
      sum += static_cast<int64_t>(bits >> shift & 0xFFFF);
    return static_cast<double>(sum - 131070) / 37837.0;
  }

  double positive() { return static_cast<double>(between(512, 1023)) / 1024; }

 private:
  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  uint64_t state_;
};

using Elements = std::function<double(uint64_t position)>;

Array fill_array(DataType dtype, const std::vector<int64_t>& shape, const Elements& element) {
  if (bit_width(dtype) < 8) {
    std::vector<std::byte> unpacked(element_count(shape));
    for (size_t i = 0; i < unpacked.size(); ++i) {
      unpacked[i] = static_cast<std::byte>(double_to_element(dtype, element(i)));
    }
    return Array::from_tensor(*Tensor::from_unpacked(dtype, shape, unpacked));
  }
  Array array = Array::allocate(dtype, shape);
  DataType part = dtype;
  if (is_complex(dtype)) part = bit_width(dtype) == 64 ? DataType::kFloat : DataType::kDouble;
  const auto width = static_cast<size_t>(bit_width(part) / 8);
  const MutableBytes bytes = array.bytes();
  for (size_t i = 0; i * width < bytes.size(); ++i) {
    const uint64_t bits = double_to_element(part, element(i));
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return array;
}

// Where a name such as "input_lengths" has its word for a length; npos if it has none.
size_t find_length_word(std::string_view name) {
  for (size_t start = 0; start < name.size();) {
    const std::string_view word = name.substr(start, name.find_first_of("_.:/", start) - start);
    for (const std::string_view ending : {"len", "lens", "length", "lengths"}) {
      if (word.size() >= ending.size() &&
          mentions(word.substr(word.size() - ending.size()), ending)) {
        return start;
      }
    }
    start += word.size() + 1;
  }
  return std::string_view::npos;
}

class ValueMaker {
 public:
  ValueMaker(const Plan& plan, const PlannedInput& input, const Demands& demands, uint64_t seed,
             bool pads_masks, uint64_t& bytes_left)
      : plan_(plan),
        input_(input),
        demands_(demands),
        random_(hash_bytes(to_bytes(input.value->name()), seed)),
        pads_masks_(pads_masks),
        bytes_left_(bytes_left) {}

  Datum make(const Type* type) {
    switch (type ? type->kind() : TypeKind::kUnknown) {
      case TypeKind::kTensor:
        return make_tensor(type->dtype(), plan_.shape_of(input_));
      case TypeKind::kOptional:
        return make(type->element());
      case TypeKind::kSequence: {
        charge(kItemsInContainer, 1024);
        std::vector<Datum> items(kItemsInContainer);
        for (Datum& item : items) item = make(type->element());
        return Datum::sequence(std::move(items));
      }
      case TypeKind::kMap:
        if (!type->element() || type->element()->kind() != TypeKind::kTensor) break;
        return make_map(*type);
      default:
        break;
    }
    refuse();
  }

 private:
  [[noreturn]] void refuse() const {
    throw ArgumentError(strformat("input {} cannot be made up, since its type is {}",
                                  quote(input_.value->name()),
                                  escape(to_string(input_.value->type(), input_.value->shape()))));
  }

  void charge(uint64_t count, uint64_t width) {
    if (count > bytes_left_ / width) {
      throw LimitError(
          strformat("with input {}, the inputs to make up pass {} bytes; give it instead",
                    quote(input_.value->name()), limits::kMaxGeneratedBytes));
    }
    bytes_left_ -= count * width;
  }

  Datum make_map(const Type& type) {
    const std::vector<int64_t> shape = {kItemsInContainer};
    Array values = make_tensor(type.dtype(), shape);
    if (type.key_type() == DataType::kString) {
      return Datum::map(Array::from_strings(shape, {"a", "b", "c"}), std::move(values));
    }
    if (!is_integer(type.key_type())) refuse();
    const auto count_up = [](uint64_t position) { return static_cast<double>(position); };
    return Datum::map(fill_array(type.key_type(), shape, count_up), std::move(values));
  }

  Array make_tensor(DataType dtype, const std::vector<int64_t>& shape) {
    if (!is_known(dtype)) refuse();
    const uint64_t count = element_count(shape);
    if (dtype != DataType::kString) {
      charge(count, static_cast<uint64_t>(std::max(bit_width(dtype) / 8, 1)));
      return fill_array(dtype, shape, elements(dtype, shape, count));
    }
    charge(count, sizeof(std::string));
    Array array = Array::allocate(dtype, shape);
    for (std::string& word : array.strings()) {
      word.resize(static_cast<size_t>(random_.between(1, 6)));
      for (char& letter : word) letter = static_cast<char>(random_.between('a', 'z'));
    }
    return array;
  }

  int64_t past_length() const { return plan_.cache_length().evaluate(plan_.sizes).value_or(0); }

  // By the name alone: "speech_lengths" is for the open axis of "speech", or of the first input.
  std::optional<int64_t> described_length() const {
    const std::string_view name = input_.value->name();
    const size_t word = find_length_word(name);
    if (word == std::string_view::npos) return std::nullopt;
    if (input_.mentions("past") || input_.mentions("cache")) return past_length();
    const std::string_view stem = name.substr(0, word > 0 ? word - 1 : 0);
    const PlannedInput* described = nullptr;
    for (const bool by_stem : {true, false}) {
      for (const PlannedInput& other : plan_.inputs) {
        if (described || &other == &input_ || !other.dims || other.dims->size() < 2) continue;
        if (!by_stem || other.value->name().starts_with(stem)) described = &other;
      }
    }
    if (!described) return std::nullopt;
    size_t axis = described->dims->size() - 1;
    while (axis > 1 && (*described->dims)[axis].is_number()) --axis;
    return plan_.shape_of(*described)[axis] + (input_.mentions("total") ? past_length() : 0);
  }

  Elements constant(int64_t value) const {
    const Bounds range = demands_.indices.value_or(Bounds());
    value = std::max(std::min(value, range.upper), range.lower);
    return [value](uint64_t /*position*/) { return static_cast<double>(value); };
  }

  // Rows differ in their padding, and each keeps a one.
  Elements mask(const std::vector<int64_t>& shape) const {
    if (!pads_masks_ || shape.empty()) return constant(1);
    const auto length = static_cast<uint64_t>(shape.back());
    return [length](uint64_t position) {
      const uint64_t column = position % length;
      return column > 0 && column + 1 + position / length % 2 >= length ? 0.0 : 1.0;
    };
  }

  Elements uniform(int64_t least, int64_t most) {
    return [=, this](uint64_t /*position*/) {
      return static_cast<double>(random_.between(least, most));
    };
  }

  Elements integers(DataType dtype, const std::vector<int64_t>& shape, uint64_t count) {
    const int bits = std::min(bit_width(dtype), 32) - (is_signed(dtype) ? 1 : 0);
    const int64_t largest = (int64_t{1} << bits) - 1;
    if (demands_.length) return constant(*demands_.length);
    if (const auto length = shape.size() < 2 ? described_length() : std::nullopt) {
      return constant(*length);
    }
    if (input_.mentions("position")) {
      const auto row = static_cast<uint64_t>(shape.empty() ? 1 : shape.back());
      const auto first = static_cast<double>(past_length());
      const auto last = static_cast<double>(demands_.indices.value_or(Bounds()).upper);
      const auto least = static_cast<double>(demands_.indices.value_or(Bounds()).lower);
      return [=](uint64_t position) {
        return std::max(std::min(first + static_cast<double>(position % row), last), least);
      };
    }
    if (const auto range = demands_.indices) {
      return uniform(range->lower, std::min(range->upper, largest));
    }
    if (input_.mentions("token_type") || input_.mentions("segment")) return constant(0);
    if (demands_.is_shape)
      return [count](uint64_t position) { return position + 1 < count ? 1 : -1; };
    // Bytes are pixels or quantized numbers. Anything wider may be a count, or a divisor.
    if (bit_width(dtype) > 8) return uniform(1, 4);
    if (demands_.is_positive) return uniform(1, largest);
    return uniform(is_signed(dtype) ? -largest : 0, largest);
  }

  Elements elements(DataType dtype, const std::vector<int64_t>& shape, uint64_t count) {
    if (input_.is_mask() && !input_.mentions("masked")) return mask(shape);
    if (dtype == DataType::kBool) return uniform(0, 1);
    if (is_integer(dtype)) return integers(dtype, shape, count);
    if (const auto range = demands_.indices) {
      // Up to here, every whole number is exact even in bfloat16.
      return uniform(range->lower, std::min<int64_t>(range->upper, range->lower + 255));
    }
    // A few numbers on their own are settings: a scale, a speed, a threshold.
    const bool is_setting = shape.size() < 2 && count <= 4 && input_.value->shape() &&
                            input_.value->shape()->is_static();
    if (demands_.is_positive || is_setting) {
      return [this](uint64_t /*position*/) { return random_.positive(); };
    }
    return [this](uint64_t /*position*/) { return random_.normal(); };
  }

  const Plan& plan_;
  const PlannedInput& input_;
  const Demands& demands_;
  Random random_;
  bool pads_masks_;
  uint64_t& bytes_left_;
};

}  // namespace
}  // namespace generation

Feeds generate_inputs(const Model& model, const InputOptions& options, Feeds given) {
  const auto is_missing = [&](const Value* input) {
    return !input->is_initializer() && !given.contains(input->name());
  };
  if (options.sizes.empty() && std::ranges::none_of(model.graph().inputs(), is_missing)) {
    return given;
  }
  generation::Plan plan = generation::make_plan(model, options.sizes, given);
  generation::choose_sizes(plan, options.variant);
  const std::vector<generation::Demands> demands = generation::find_demands(plan);
  const uint64_t seed = hash_combine(options.seed, options.variant * 0x9E3779B9ULL << 32);
  uint64_t bytes_left = limits::kMaxGeneratedBytes;
  for (size_t i = 0; i < plan.inputs.size(); ++i) {
    const generation::PlannedInput& input = plan.inputs[i];
    if (input.given) continue;
    generation::ValueMaker maker(plan, input, demands[i], seed, options.pad_masks, bytes_left);
    given.emplace(input.value->name(), maker.make(input.value->type()));
  }
  return given;
}

}  // namespace onnxkit::runtime
