#pragma once

#include <cstdint>
#include <optional>

#include "fixed/handlers/nonlinear/real.h"
#include "onnxkit/fixed/builder.h"

namespace onnxkit::fixed {

/// height * function(t / unit), for integers t from 0, as a table of polynomials.
///
/// The function is not negative, and its derivatives are no larger than those of tanh or of
/// log(1 + t). The result is then less than 1 from the true value, and never negative.
struct Curve {
  Real (*function)(Real);
  Real unit;
  Real height;
  /// The height that the polynomials' degree is chosen for, where less than all of it matters.
  std::optional<Real> accuracy = std::nullopt;
};

/// For t from 0 to `last`, which the caller answers for.
Term evaluate_up_to(Builder& builder, const Curve& curve, const Term& t, int64_t last);

/// A curve that falls toward 0 from t = 2 * unit on. It is exactly 0 from where it is below 1/4.
class Decay {
 public:
  explicit Decay(const Curve& curve);

  /// From here on it is 0.
  int64_t end() const noexcept { return end_; }
  /// For t from 0 to end().
  Term at(Builder& builder, const Term& t) const;
  /// At |x|, for any x.
  Term at_magnitude(Builder& builder, const Term& x) const;

 private:
  Curve curve_;
  int64_t end_ = 0;
};

}  // namespace onnxkit::fixed
