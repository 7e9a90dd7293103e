// libFuzzer's entry point. The variable ONNXKIT_FUZZ_TARGET names the target.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "target.h"

namespace onnxkit::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string_view, Target> targets = {
      {"chain", chain}, {"expression", expression},   {"json", json}, {"npy", npy},
      {"npz", npz},     {"safetensors", safetensors}, {"text", text}, {"textproto", textproto},
      {"wire", wire}};
  const char* name = std::getenv("ONNXKIT_FUZZ_TARGET");
  const auto found = targets.find(name ? name : "");
  expect(found != targets.end(), "ONNXKIT_FUZZ_TARGET names a target");
  return found->second;
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "onnxkit-fuzz-XXXXXX";
    expect(mkdtemp(pattern.data()) != nullptr, "a temporary folder can be made");
    path_ = pattern;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const noexcept { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace

void expect(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

std::filesystem::path scratch_file(std::string_view name) {
  static const ScratchFolder folder;
  return folder.path() / name;
}

}  // namespace onnxkit::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = onnxkit::fuzz::chosen_target();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
