// Elementwise arithmetic on integers and floats.

#include <limits>

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

constexpr const char* kInexactPower = "runtimes differ on an integer power that is this large";

constexpr auto kQuotient = []<typename T>(T a, T b) {
  if constexpr (!kIsReal<T>) require_defined(b != 0, kDividesByZero);
  if constexpr (std::is_same_v<T, int64_t>) {
    if (b == -1) return kNegative(a);
  }
  return a / b;
};

// With the sign of `a`.
constexpr auto kRemainder = []<typename T>(T a, T b) {
  if constexpr (kIsReal<T>) {
    return std::fmod(a, b);
  } else {
    return kMinus(a, kTimes(kQuotient(a, b), b));
  }
};

// With the sign of `b`.
constexpr auto kModulo = []<typename T>(T a, T b) {
  const T rest = kRemainder(a, b);
  if constexpr (kIsReal<T>) {
    if (rest == 0) return std::copysign(0.0, b);
  }
  return rest != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
};

constexpr auto kSign = []<typename T>(T a) {
  require_defined(!std::isnan(a), "runtimes differ on the sign of NaN");
  if (a == 0) return T{0};
  return static_cast<T>(a > 0 ? 1 : -1);
};

constexpr auto kRectified = []<typename T>(T a) { return kLarger(a, T{0}); };
constexpr auto kSloped = []<typename T>(T a, T slope) { return a >= 0 ? a : kTimes(a, slope); };

// fmod takes a step for each power of two between its operands.
void spend_on_remainders(Context& context) {
  const auto exponents = [&](size_t index) {
    std::pair range{std::numeric_limits<double>::max_exponent, 0};
    for (const double value : numbers_of<double>(context, context.array(index))) {
      const int exponent = std::isfinite(value) && value != 0 ? std::ilogb(value) : 0;
      range = {std::min(range.first, exponent), std::max(range.second, exponent)};
    }
    return range;
  };
  const int gap = exponents(0).second - exponents(1).first;
  context.spend(element_count(context.output_dims()), std::max(gap, 0));
}

void mod(Context& context) {
  if (is_floating_point(context.dtype(0))) spend_on_remainders(context);
  if (context.int_attr("fmod") == 0) return binary<kModulo>(context);
  if (is_integer(context.dtype(0))) {
    for (const size_t index : {0, 1}) {
      for (const double value : numbers_of<double>(context, context.array(index))) {
        require_defined(std::fabs(value) < kLargestExact,
                        "runtimes differ on the fmod of an integer that is this large");
      }
    }
  }
  binary<kRemainder>(context);
}

void power(Context& context) {
  const bool is_whole = is_integer(context.dtype(0));
  context.set_output(
      map_pair<double>(context, context.array(0), context.array(1), [&](double a, double b) {
        const double result = b == 2 ? a * a : std::pow(a, b);
        require_defined(!is_whole || (std::fabs(result) < kLargestExact &&
                                      std::fabs(a) < kLargestExact && std::fabs(b) < kLargestExact),
                        kInexactPower);
        return result;
      }));
}

void divided_sum(Context& context, double divisor) {
  const Sizes dims = context.output_dims();
  std::vector<double> sums = numbers_of<double>(context, context.broadcast(context.array(0), dims));
  for (size_t index = 1; index < context.input_count(); ++index) {
    require(context.dtype(index) == context.dtype(0), kMixedTypes);
    const auto terms = numbers_of<double>(context, context.broadcast(context.array(index), dims));
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
  }
  for (double& sum : sums) sum /= divisor;
  context.set_output(array_of(context, context.dtype(0), dims, sums));
}

void mean(Context& context) { divided_sum(context, static_cast<double>(context.input_count())); }

// ONNX Runtime rounds after each term, except that it widens 16-bit floats for the whole sum.
void add_inputs(Context& context) {
  const bool is_widened = is_floating_point(context.dtype(0)) && bit_width(context.dtype(0)) <= 16;
  return is_widened && context.input_count() > 2 ? divided_sum(context, 1) : binary<kPlus>(context);
}

template <typename T>
T clip_bound(Context& context, size_t index, std::string_view name, T widest) {
  if (context.has_input(index)) {
    const T bound = number_of<T>(context, index);
    require_defined(!std::isnan(bound), "a bound is NaN");
    return bound;
  }
  if constexpr (kIsReal<T>) {
    if (context.opset() < 11) return context.float_attr(name, widest);
    // A missing bound is the largest finite number, but some runtimes pass infinity through.
    for (const double value : numbers_of<double>(context, context.array(0))) {
      require_defined(!std::isinf(value) || (value < 0) != (widest < 0),
                      "runtimes differ on whether it clips infinity");
    }
  }
  return widest;
}

void clip(Context& context) {
  visit_wide_type(context.dtype(0), [&]<typename T>(T) {
    const T least = clip_bound(context, 1, "min", std::numeric_limits<T>::lowest());
    const T most = clip_bound(context, 2, "max", std::numeric_limits<T>::max());
    map_input<T>(context, [=](T x) { return std::min(std::max(x, least), most); });
  });
}

}  // namespace

void add_arithmetic_kernels(Table& table) {
  table.add("Abs", unary<kMagnitude>);
  table.add("Add", binary<kPlus>);
  table.add("Clip", clip);
  table.add("Div", binary<kQuotient>);
  table.add("Max", binary<kLarger>);
  table.add("Mean", mean);
  table.add("Min", binary<kSmaller>);
  table.add("Mod", mod);
  table.add("Mul", binary<kTimes>);
  table.add("Neg", unary<kNegative>);
  table.add("Pow", power);
  table.add("PRelu", binary<kSloped>);
  table.add("Relu", unary<kRectified>);
  table.add("Sign", unary<kSign>);
  table.add("Sub", binary<kMinus>);
  table.add("Sum", add_inputs);
}

}  // namespace onnxkit::kernels
