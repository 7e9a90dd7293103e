#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "onnxkit/runtime/session.h"

// Whether values fit a model's inputs. A check throws ArgumentError that names the input, and
// allocates nothing when it passes.

namespace onnxkit::runtime {

/// What an optional holds, and any other type as it is.
const Type* without_optional(const Type* type);
/// Whether they have the rank and the static sizes of `shape`, which may be null.
bool fits_shape(const Shape* shape, std::span<const int64_t> sizes);

/// The type, the rank and the static sizes.
void check_input(const Port& port, const Array& array);
void check_input(const Port& port, const Datum& datum);

/// False if it has a default or is an optional.
bool is_required(const Port& port) noexcept;
[[noreturn]] void throw_missing_input(const Port& port);

/// The axes of tensor inputs that have one name, and so must have one size.
class NamedSizes {
 public:
  NamedSizes() = default;
  /// The ports must outlive it.
  explicit NamedSizes(std::span<const Port> inputs);

  /// `array_of(index)` gives a pointer to an input that passed check_input(), or null if it is not
  /// given or is no tensor.
  template <typename ArrayOf>
  void check(const ArrayOf& array_of) const {
    for (const std::vector<Axis>& group : groups_) {
      const Axis* first = nullptr;
      int64_t first_size = 0;
      for (const Axis& axis : group) {
        const Array* array = array_of(axis.input);
        if (!array) continue;
        const int64_t size = array->dims()[axis.index];
        if (!first) {
          first = &axis;
          first_size = size;
        } else if (size != first_size) {
          throw_disagreement(*first, first_size, axis, size);
        }
      }
    }
  }

 private:
  struct Axis {
    size_t input;
    size_t index;
  };

  [[noreturn]] void throw_disagreement(Axis a, int64_t a_size, Axis b, int64_t b_size) const;

  std::span<const Port> inputs_;
  std::vector<std::vector<Axis>> groups_;
};

}  // namespace onnxkit::runtime
