#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/model.h"
#include "onnxkit/tensor/array.h"

// How integers stand for real numbers, and what a quantized model records of it.

namespace onnxkit::fixed {

/// The domain of the layers' functions, and the prefix of the keys in a model's metadata.
inline constexpr std::string_view kDomain = "onnxkit.fixed";

enum class RoundingMode : uint8_t {
  /// Constants and inputs go to the nearest integer, with ties to even. Quotients go to the
  /// nearest, with ties up.
  kNearest,
  /// Constants and inputs go toward zero, and quotients go down.
  kTruncate,
};

/// "nearest" or "truncate".
std::string_view to_string(RoundingMode mode) noexcept;
/// Throws ArgumentError for any other text.
RoundingMode parse_rounding_mode(std::string_view text);

/// A real x is the int64 round(x * S), where S = base^exponent.
struct Scheme {
  int64_t base = 2;
  int exponent = 18;
  RoundingMode rounding = RoundingMode::kNearest;
  /// The width, with the sign, that every value has to fit in.
  int max_bits = 64;

  /// S, or for `power` 2 its square. The scheme must be valid.
  int64_t scale(int power = 1) const noexcept;
  /// Throws ArgumentError unless base >= 2, exponent >= 1, 8 <= max_bits <= 64, and S² fits.
  void validate() const;

  bool operator==(const Scheme&) const = default;
};

/// An input or an output that holds real numbers.
struct RealPort {
  std::string name;
  /// Its type in the float model.
  DataType dtype = DataType::kFloat;
  /// For an input that may be an attention mask: the real number that takes the place of any
  /// magnitude from 1e9 on, infinity included.
  std::optional<int64_t> mask_limit = std::nullopt;
};

/// What a quantized model's metadata says.
struct Description {
  Scheme scheme;
  /// Whether the ports have their float types, and the model converts them itself.
  bool float_io = false;
  std::vector<RealPort> inputs;
  std::vector<RealPort> outputs;
};

/// Nothing for a model that is not in fixed point. Throws FormatError if the metadata is damaged
/// or of a later version.
std::optional<Description> read_description(const Model& model);

/// Any floats as int64 at scale S, rounded from the exact product. Throws ArgumentError for one
/// that is not finite or does not fit.
Array to_fixed(const Array& reals, const Scheme& scheme);
/// int64 at scale S^power as doubles.
Array to_real(const Array& integers, const Scheme& scheme, int power = 1);

/// The inputs of a float model as its quantized form takes them. Those that are not floats, and
/// all if the model converts them itself, stay as they are.
Feeds to_fixed(Feeds inputs, const Description& description);

}  // namespace onnxkit::fixed
