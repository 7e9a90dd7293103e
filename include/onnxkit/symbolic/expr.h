#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace onnxkit {

namespace detail {
struct Terms;
}

/// A range of integers, both ends included. The extremes of int64 mean that there is no bound.
struct Bounds {
  int64_t lower = std::numeric_limits<int64_t>::min();
  int64_t upper = std::numeric_limits<int64_t>::max();
  bool operator==(const Bounds&) const = default;
};

/// An integer as a function of named sizes, each of which is at least 0. Immutable, and cheap to
/// copy.
///
/// It is kept in a normal form, so that the usual ways to write one size compare equal. Expressions
/// that compare equal are equal at all sizes; others may be too.
///
/// An expression can be *unknown*. Like a NaN, that spreads through arithmetic and equals nothing.
/// It also results from an overflow, a division by 0, and passing limits::kMaxExpressionSize.
class Expr {
 public:
  /// Unknown.
  Expr() noexcept = default;
  Expr(int64_t number) noexcept : offset_(number), is_known_(true) {}
  Expr(int number) noexcept : Expr(int64_t{number}) {}

  /// A size with any name. A name that starts with '?' is for a size that has none in the model.
  static Expr symbol(std::string_view name);

  /// Reads what to_string() writes, and the `floor(a/b)`, `ceiling`, `Max`, `Min`, `Mod` and `**`
  /// of other tools. Throws FormatError, also for a quotient that need not be whole.
  static Expr parse(std::string_view text);

  bool is_unknown() const noexcept { return !is_known_; }
  bool is_number() const noexcept { return is_known_ && !terms_; }
  std::optional<int64_t> number() const noexcept {
    return is_number() ? std::optional(offset_) : std::nullopt;
  }
  /// Empty unless the expression is one symbol and nothing else.
  std::string_view name() const noexcept;
  /// Whether it is known, and a function of sizes that have names.
  bool is_resolved() const noexcept;

  /// The names in it, sorted.
  std::vector<std::string> symbols() const;
  /// They hold at all sizes, but need not be the tightest.
  Bounds bounds() const;

  /// Puts `replace(name)` in the place of each symbol for which it gives something.
  Expr substitute(const std::function<std::optional<Expr>(std::string_view name)>& replace) const;
  /// Nothing if a size that it needs is missing, or if the result is unknown.
  std::optional<int64_t> evaluate(const std::map<std::string, int64_t, std::less<>>& sizes) const;

  size_t hash() const noexcept;
  friend bool operator==(const Expr& a, const Expr& b) noexcept {
    return a.is_known_ && b.is_known_ && a.offset_ == b.offset_ &&
           (a.terms_ == b.terms_ || have_equal_terms(a, b));
  }

 private:
  friend struct ExprAccess;
  static bool have_equal_terms(const Expr& a, const Expr& b) noexcept;

  std::shared_ptr<const detail::Terms> terms_;
  int64_t offset_ = 0;
  bool is_known_ = false;
};

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator-(const Expr& a);
Expr operator*(const Expr& a, const Expr& b);

/// Common factors cancel, so the result says nothing about sizes at which `b` is 0.
Expr floor_div(const Expr& a, const Expr& b);
Expr ceil_div(const Expr& a, const Expr& b);
/// With the sign of `b`, as in Python.
Expr mod(const Expr& a, const Expr& b);
/// Nothing unless `b` divides `a` at all sizes: `batch*seq*128` by `batch*32` gives `4*seq`.
std::optional<Expr> exact_div(const Expr& a, const Expr& b);

Expr minimum(const Expr& a, const Expr& b);
Expr maximum(const Expr& a, const Expr& b);

/// Such as `batch*seq`, `(h + 1)//2` or `min(512, seq)`; "?" if unknown. Inside a larger
/// expression, a name that is no identifier stands between backquotes. Not escaped.
std::string to_string(const Expr& expr);

}  // namespace onnxkit

template <>
struct std::hash<onnxkit::Expr> {
  size_t operator()(const onnxkit::Expr& expr) const noexcept { return expr.hash(); }
};
