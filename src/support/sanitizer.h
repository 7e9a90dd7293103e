#pragma once

namespace onnxkit {

/// Whether AddressSanitizer is on. It sees an overrun only of a block that has an exact allocation.
#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool kChecksAddresses = true;
#elif defined(__has_feature)
inline constexpr bool kChecksAddresses = __has_feature(address_sanitizer);
#else
inline constexpr bool kChecksAddresses = false;
#endif

}  // namespace onnxkit
