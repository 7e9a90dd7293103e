#include "onnxkit/support/name.h"

#include "onnxkit/support/error.h"
#include "onnxkit/support/limits.h"

namespace onnxkit::detail {

Name::Name(std::string_view text) {
  if (text.size() <= kTag) {
    text.copy(bytes_.data(), text.size());
    bytes_[kTag] = static_cast<char>(text.size());
    return;
  }
  if (text.size() > limits::kMaxMessageBytes) throw LimitError("a name is longer than 2 GiB");
  const auto size = static_cast<uint32_t>(text.size());
  char* data = new char[size];
  text.copy(data, size);
  std::memcpy(bytes_.data(), static_cast<const void*>(&data), sizeof data);
  std::memcpy(bytes_.data() + sizeof data, &size, sizeof size);
  bytes_[kTag] = kOnHeap;
}

}  // namespace onnxkit::detail
