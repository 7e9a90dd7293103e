// A dimension expression. It must keep its value when printed and parsed, and stay in its bounds.

#include "onnxkit/support/error.h"
#include "onnxkit/symbolic/expr.h"
#include "target.h"

namespace onnxkit::fuzz {
namespace {

// Unknown if it passes a limit on the way, since parsing takes other steps than built it.
Expr parsed_again(const Expr& expr) {
  // A name that stands alone is printed without backquotes, whatever it holds.
  if (!expr.name().empty()) return expr;
  try {
    return Expr::parse(to_string(expr));
  } catch (const FormatError& error) {
    const std::string_view cause = error.what();
    if (!cause.ends_with("is too large") && !cause.ends_with("does not fit in 64 bits")) throw;
    return {};
  }
}

}  // namespace

void expression(std::string_view input) {
  Expr expr;
  if (!accepts([&] { expr = Expr::parse(input); }) || expr.is_unknown()) return;
  const Expr again = parsed_again(expr);
  const Bounds bounds = expr.bounds();
  for (const int64_t first : {0, 1, 7, 1000}) {
    std::map<std::string, int64_t, std::less<>> sizes;
    int64_t size = first;
    for (const std::string& name : expr.symbols()) sizes[name] = size++;
    const std::optional<int64_t> value = expr.evaluate(sizes);
    if (!value) continue;
    expect(bounds.lower <= *value && *value <= bounds.upper, "a value is within the bounds");
    expect(again.evaluate(sizes).value_or(*value) == *value, "printing keeps the value");
  }
}

}  // namespace onnxkit::fuzz
