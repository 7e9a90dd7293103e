#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "onnxkit/ops/call.h"

namespace onnxkit {

namespace detail {
class SizeKnowledge;
}

/// What a shape rule reads and writes.
///
/// A rule states only what is certain, and leaves the rest unknown. It need not set an element type
/// that follows from the schema. It throws ShapeError if the node cannot run at any size.
class ShapeContext : public OpCall {
 public:
  ShapeContext(const OpCall& call, std::span<Fact> outputs, detail::SizeKnowledge& sizes) noexcept
      : OpCall(call), outputs_(outputs), sizes_(sizes) {}

  /// What is written to an output that the node does not have is dropped.
  Fact& output(size_t index = 0) noexcept {
    return index < outputs_.size() ? outputs_[index] : spare_;
  }
  /// Gives an output the shape of an input, if that is known.
  void copy_shape(size_t from_input = 0, size_t to_output = 0) {
    output(to_output).shape = input(from_input).shape;
  }

  // --- Requirements. Each throws ShapeError if it cannot hold. One that may not hold is recorded
  // --- as a condition, and is known from here on. `what` names the sizes: "the channels".

  /// Returns the better known of the two.
  Expr require_equal(const Expr& a, const Expr& b, std::string_view what);
  void require_at_least(const Expr& a, const Expr& least, std::string_view what);
  /// Returns the quotient.
  Expr require_divisible(const Expr& a, const Expr& divisor, std::string_view what);
  /// By the rules of numpy.
  Expr broadcast(const Expr& a, const Expr& b);
  Dims broadcast(const Dims& a, const Dims& b);
  /// For an operand that may be stretched to `target`, which may not.
  void require_broadcastable(const Dims& operand, const Dims& target, std::string_view what);

  // --- What is known so far, conditions included. ---

  bool proves_at_least(const Expr& a, const Expr& least) const;
  Expr simplify(const Expr& expr) const;

  /// A size that depends on the data, under a new name that starts with `hint`.
  Expr fresh_size(std::string_view hint);

  /// Says why something is left unknown, for the user: "its scales are not constant".
  void explain(std::string reason) { reason_ = std::move(reason); }
  const std::string& explanation() const noexcept { return reason_; }

  /// For the built-in rules.
  detail::SizeKnowledge& sizes() noexcept { return sizes_; }

 private:
  std::span<Fact> outputs_;
  detail::SizeKnowledge& sizes_;
  Fact spare_;
  std::string reason_;
};

}  // namespace onnxkit
