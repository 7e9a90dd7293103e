#pragma once

#include <cstdint>
#include <string>

namespace onnxkit::report {

/// "1,234,567".
std::string format_count(uint64_t count);

/// "512 B", "1.5 KiB", "3.9 GiB".
std::string format_bytes(uint64_t bytes);

/// "0.42 ms", "1.25 s".
std::string format_seconds(double seconds);

}  // namespace onnxkit::report
