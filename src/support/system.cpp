#include "support/system.h"

#include <unistd.h>

#include <system_error>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {

void throw_system_error(std::string_view action, std::string_view path, int code) {
  throw IoError(
      strformat("cannot {} {}: {}", action, quote(path), std::generic_category().message(code)),
      code);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close();
}

int Descriptor::close() noexcept { return ::close(std::exchange(number_, -1)); }

std::string proc_path(const Descriptor& descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor.get());
}

}  // namespace onnxkit
