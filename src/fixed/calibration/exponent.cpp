#include "fixed/calibration/exponent.h"

#include <algorithm>
#include <limits>

#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

struct Attempt {
  Scheme scheme;
  double error = std::numeric_limits<double>::infinity();  // It may be only a lower bound.
  std::string failure = {};
};

bool is_valid_scheme(const Scheme& scheme) {
  try {
    scheme.validate();
    return true;
  } catch (const ArgumentError&) {
    return false;
  }
}

Attempt try_scheme(const Scheme& scheme, double limit, const ErrorMeasure& measure) {
  try {
    return {scheme, measure(scheme, limit)};
  } catch (const QuantizeError& error) {
    return {.scheme = scheme, .failure = error.what()};
  }
}

// Finishes the measurements that could still be the best. Nothing if none works.
std::optional<Attempt> find_best(std::vector<Attempt>& attempts, const ErrorMeasure& measure) {
  std::vector<Attempt*> order;
  for (Attempt& attempt : attempts) {
    if (attempt.failure.empty()) order.push_back(&attempt);
  }
  std::ranges::stable_sort(order, {}, &Attempt::error);
  std::optional<Attempt> best;
  for (Attempt* attempt : order) {
    if (best && attempt->error >= best->error) break;
    *attempt = try_scheme(attempt->scheme, best.value_or(Attempt()).error, measure);
    if (attempt->failure.empty() && (!best || attempt->error < best->error)) best = *attempt;
  }
  return best;
}

[[noreturn]] void throw_none_meets(std::vector<Attempt> attempts, double max_error,
                                   const ErrorMeasure& measure) {
  const std::optional<Attempt> best = find_best(attempts, measure);
  // The exponents at either end may have troubles of their own, which would hide the cause.
  if (!best) throw QuantizeError(attempts[attempts.size() / 2].failure);
  std::string message = strformat(
      "no exponent from 1 to {} meets a largest error of {:g}: the best is {:.3g}, at exponent {}",
      attempts.size(), max_error, best->error, best->scheme.exponent);
  const auto next = static_cast<size_t>(best->scheme.exponent);
  if (next < attempts.size() && !attempts[next].failure.empty()) {
    message += "; above that, " + attempts[next].failure;
  }
  throw QuantizeError(message);
}

}  // namespace

// A larger exponent can have a larger error, so a bisection could miss the smallest.
Scheme find_smallest_exponent(Scheme scheme, double max_error, const ErrorMeasure& measure) {
  scheme.exponent = 1;
  scheme.validate();
  std::vector<Attempt> attempts;
  for (; is_valid_scheme(scheme); ++scheme.exponent) {
    const Attempt& attempt = attempts.emplace_back(try_scheme(scheme, max_error, measure));
    if (attempt.error <= max_error) return scheme;
  }
  throw_none_meets(std::move(attempts), max_error, measure);
}

}  // namespace onnxkit::fixed
