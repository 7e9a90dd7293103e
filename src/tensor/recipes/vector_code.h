#pragma once

#include <cstddef>
#include <cstdint>

#include "onnxkit/tensor/data_type.h"

// The inner loops of recipes, compiled for each set of vector instructions. All the sets give the
// same bits. No pointer needs to be aligned.

namespace onnxkit {

enum class InstructionSet : uint8_t { kPortable, kAvx2, kAvx512 };

/// The best that this processor has. It has all those before it too.
InstructionSet best_instruction_set() noexcept;
/// Lets tests run the others. It holds for all threads, and must not exceed the best.
void use_instruction_set(InstructionSet set) noexcept;

/// Steps in elements, for two axes of a source and of a target.
struct Plane {
  int64_t rows;
  int64_t columns;
  int64_t source_row;
  int64_t source_column;
  int64_t target_row;
  int64_t target_column;
};

/// For elements of 1, 2, 4 or 8 bytes. It is quickest if `target_column` is 1.
void copy_plane(const Plane& plane, size_t width, const std::byte* source, std::byte* target);

enum class FloatOp : uint8_t { kAdd, kSub, kMul, kDiv, kNeg };

/// Whether the type is float, double, float16 or bfloat16, which the rest take.
bool has_vector_code(DataType dtype) noexcept;

/// `out` may be either input. kNeg ignores `b`.
void apply_float_op(FloatOp op, DataType dtype, const std::byte* a, const std::byte* b,
                    std::byte* out, size_t count);

/// Rounds once, to the nearest even.
void convert_floats(DataType from, const std::byte* source, DataType to, std::byte* target,
                    size_t count);

}  // namespace onnxkit
