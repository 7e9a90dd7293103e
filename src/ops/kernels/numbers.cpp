#include "ops/kernels/numbers.h"

namespace onnxkit::kernels {
namespace {

template <typename Narrow, typename Wide>
void widen(const Array& array, size_t first, std::span<Wide> out) {
  std::copy_n(array.elements<Narrow>() + first, out.size(), out.begin());
}

template <typename Narrow, typename Wide>
void narrow(Array& array, size_t first, std::span<const Wide> in) {
  std::ranges::transform(in, array.places<Narrow>() + first,
                         [](Wide value) { return static_cast<Narrow>(value); });
}

void write_truncated(Array& array, size_t first, std::span<const double> in) {
  const int bits = bit_width(array.dtype);
  const double end = std::ldexp(1.0, is_signed(array.dtype) ? bits - 1 : bits);
  const double least = is_signed(array.dtype) ? -end : 0;
  std::array<uint64_t, kChunk> chunk;
  for (size_t done = 0; done < in.size(); done += kChunk) {
    const size_t count = std::min(kChunk, in.size() - done);
    for (size_t i = 0; i < count; ++i) {
      const double whole = std::trunc(in[done + i]);
      require_defined(whole >= least && whole < end, "its integer type cannot hold a value");
      require_defined(bits >= 8 || whole == in[done + i],
                      "runtimes differ on how to round to an integer of less than 8 bits");
      chunk[i] = whole < 0 ? static_cast<uint64_t>(static_cast<int64_t>(whole))
                           : static_cast<uint64_t>(whole);
    }
    write_numbers(array, first + done, std::span<const uint64_t>(chunk.data(), count));
  }
}

void require_real(DataType dtype) {
  require_defined(dtype != DataType::kString && !is_complex(dtype),
                  "onnxkit computes only with real numbers");
}

void require_integral(DataType dtype) {
  require_real(dtype);
  require(!is_floating_point(dtype), kMixedTypes);
}

}  // namespace

void read_numbers(const Array& array, size_t first, std::span<double> out) {
  require_real(array.dtype);
  if (array.dtype == DataType::kFloat) return widen<float>(array, first, out);
  if (array.dtype == DataType::kDouble) return widen<double>(array, first, out);
  visit_width(array.width, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (size_t i = 0; i < out.size(); ++i) {
        out[i] = element_to_double(array.dtype, array.elements<T>()[first + i]);
      }
    }
  });
}

void read_numbers(const Array& array, size_t first, std::span<uint64_t> out) {
  require_integral(array.dtype);
  visit_width(array.width, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) widen<T>(array, first, out);
  });
  if (array.dtype == DataType::kBool) {
    for (uint64_t& value : out) value = value != 0 ? 1 : 0;
  } else if (is_signed(array.dtype) && array.width < sizeof(uint64_t)) {
    const uint64_t sign = uint64_t{1} << (bit_width(array.dtype) - 1);
    for (uint64_t& value : out) value = (value ^ sign) - sign;
  }
}

void read_numbers(const Array& array, size_t first, std::span<int64_t> out) {
  read_numbers(array, first, std::span(reinterpret_cast<uint64_t*>(out.data()), out.size()));
}

void write_numbers(Array& array, size_t first, std::span<const double> in, Rounding rounding) {
  require_real(array.dtype);
  if (array.dtype == DataType::kFloat) return narrow<float>(array, first, in);
  if (array.dtype == DataType::kDouble) return narrow<double>(array, first, in);
  if (array.dtype == DataType::kBool) return narrow<bool>(array, first, in);
  if (is_integer(array.dtype)) return write_truncated(array, first, in);
  for (size_t i = 0; i < in.size(); ++i) {
    const uint64_t bits = double_to_element(array.dtype, in[i], rounding);
    if (array.width == 1) {
      array.places<uint8_t>()[first + i] = static_cast<uint8_t>(bits);
    } else {
      array.places<uint16_t>()[first + i] = static_cast<uint16_t>(bits);
    }
  }
}

void write_numbers(Array& array, size_t first, std::span<const uint64_t> in) {
  require_integral(array.dtype);
  if (array.dtype == DataType::kBool) return narrow<bool>(array, first, in);
  visit_width(array.width, [&]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) narrow<T>(array, first, in);
  });
  if (const int bits = bit_width(array.dtype); bits < 8) {
    const auto mask = static_cast<std::byte>((1U << bits) - 1);
    for (std::byte& element : std::span(array.place(first), in.size())) element &= mask;
  }
}

void write_numbers(Array& array, size_t first, std::span<const int64_t> in) {
  write_numbers(array, first, std::span(reinterpret_cast<const uint64_t*>(in.data()), in.size()));
}

}  // namespace onnxkit::kernels
