#include <charconv>

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"
#include "onnxkit/symbolic/expr.h"
#include "support/strings.h"
#include "symbolic/terms.h"

namespace onnxkit {
namespace {

// `/` is true division, so what is read is a fraction until `floor` or `ceiling` rounds it.
struct Fraction {
  Expr numerator;
  Expr denominator = 1;
};

class ExprParser {
 public:
  explicit ExprParser(std::string_view text) : text_(text), rest_(text) {}

  Expr parse() {
    Expr result = whole(sum());
    skip_spaces();
    if (!rest_.empty()) fail("there is more after its end");
    if (result.is_unknown()) fail("it overflows, divides by 0 or is too large");
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw FormatError(strformat("cannot read the size {} at column {}: {}", quote(text_),
                                text_.size() - rest_.size() + 1, cause));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(strformat("expected '{}'", token));
  }

  Expr whole(const Fraction& fraction) const {
    if (fraction.numerator.is_unknown() || fraction.denominator.is_unknown()) return {};
    const std::optional<Expr> quotient = exact_div(fraction.numerator, fraction.denominator);
    if (!quotient) fail("a quotient need not be whole; write // to round it down");
    return *quotient;
  }

  Fraction sum() {
    Fraction a = term();
    while (true) {
      const bool adds = accept("+");
      if (!adds && !accept("-")) return a;
      Fraction b = term();
      if (!adds) b.numerator = -b.numerator;
      if (a.denominator != b.denominator) {
        a.numerator = a.numerator * b.denominator;
        b.numerator = b.numerator * a.denominator;
        a.denominator = a.denominator * b.denominator;
      }
      a.numerator = a.numerator + b.numerator;
    }
  }

  static Fraction divide(const Fraction& a, const Fraction& b) {
    return {a.numerator * b.denominator, a.denominator * b.numerator};
  }

  Fraction term() {
    Fraction a = unary();
    while (true) {
      if (accept("*")) {
        const Fraction b = unary();
        a = {a.numerator * b.numerator, a.denominator * b.denominator};
      } else if (accept("//")) {
        a = divide(a, unary());
        a = {floor_div(a.numerator, a.denominator)};
      } else if (accept("/")) {
        a = divide(a, unary());
      } else if (accept("%")) {
        const Expr dividend = whole(a);
        a = {mod(dividend, whole(unary()))};
      } else {
        return a;
      }
    }
  }

  Fraction unary() {
    if (++depth_ > 2 * limits::kMaxExpressionSize) fail("it is nested too deeply");
    Fraction result;
    if (accept("-")) {
      result = unary();
      result.numerator = -result.numerator;
    } else {
      result = primary();
      if (accept("**")) result = power(result, whole(unary()));
    }
    --depth_;
    return result;
  }

  Fraction power(const Fraction& base, const Expr& exponent) const {
    constexpr int64_t kLargestExponent = 64;
    const int64_t count = exponent.number().value_or(-1);
    if (count < 0 || count > kLargestExponent) fail("an exponent must be a number from 0 to 64");
    Fraction result{1};
    for (int64_t i = 0; i < count; ++i) {
      result = {result.numerator * base.numerator, result.denominator * base.denominator};
    }
    return result;
  }

  Fraction primary() {
    if (accept("(")) {
      Fraction inner = sum();
      expect(")");
      return inner;
    }
    if (accept("`")) return {Expr::symbol(quoted_name())};
    if (!rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9') return {number()};

    size_t length = 0;
    while (length < rest_.size() && is_name_part(rest_[length])) ++length;
    const std::string_view name = rest_.substr(0, length);
    if (!is_identifier(name)) fail("expected a number, a name or '('");
    rest_.remove_prefix(length);
    return {accept("(") ? call(name) : Expr::symbol(name)};
  }

  static bool is_name_part(char c) { return is_identifier(std::string{'_', c}); }

  Expr number() {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) fail("a number does not fit in 64 bits");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::string quoted_name() {
    std::string name;
    while (true) {
      const size_t end = rest_.find('`');
      if (end == std::string_view::npos) fail("a backquote is not closed");
      name += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with('`')) return name;
      name += '`';
      rest_.remove_prefix(1);
    }
  }

  Expr call(std::string_view name) {
    const Fraction first = sum();
    Expr result;
    if (name == "floor") {
      result = floor_div(first.numerator, first.denominator);
    } else if (name == "ceiling") {
      result = ceil_div(first.numerator, first.denominator);
    } else if (name == "mod" || name == "Mod") {
      expect(",");
      result = mod(whole(first), whole(sum()));
    } else if (name == "min" || name == "Min" || name == "max" || name == "Max") {
      const auto choose = name.ends_with('n') ? minimum : maximum;
      result = whole(first);
      while (accept(",")) result = choose(result, whole(sum()));
    } else {
      fail(strformat("there is no function {}", quote(name)));
    }
    expect(")");
    return result;
  }

  std::string_view text_;
  std::string_view rest_;
  size_t depth_ = 0;
};

}  // namespace

Expr Expr::parse(std::string_view text) { return ExprParser(text).parse(); }

}  // namespace onnxkit
