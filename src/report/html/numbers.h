#pragma once

#include <cstdint>
#include <string>

namespace onnxkit::report::html {

/// "950", "11.7 M", "1.81 G".
std::string format_large(uint64_t count);

/// `part` of `whole` as a length in a style or a drawing: "37.25%".
std::string length_of(double part, double whole);

/// The same to be read: "37%", "<1%".
std::string share_of(uint64_t part, uint64_t whole);

/// "−25%", "+0.4%"; empty if it was 0.
std::string relative_change(uint64_t before, uint64_t after);

/// A sum that would overflow stays at the largest number.
void accumulate(uint64_t& sum, uint64_t amount) noexcept;

}  // namespace onnxkit::report::html
