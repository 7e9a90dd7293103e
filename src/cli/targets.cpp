#include "cli/targets.h"

#include "cli/arguments.h"
#include "cli/process.h"
#include "cli/standard_streams.h"
#include "support/staged_file.h"
#include "support/strings.h"

namespace onnxkit::cli {

// By name, since the target need not exist yet.
void refuse_to_replace(const std::filesystem::path& target, std::string_view option,
                       const std::filesystem::path& other, std::string_view content) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code unknown;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unknown), unknown);
  };
  if (target.empty() || other.empty()) return;
  if (const auto name = resolved(target); name.empty() || name != resolved(other)) return;
  throw UsageError(strformat("{} would replace {} in {}", option, content, quote(other.native())));
}

void check_writable(const std::filesystem::path& target) {
  if (target.empty() || is_standard_stream(target)) return;
  {
    const DeferInterrupts defer;
    const StagedFile trial(target);
  }
  DeferInterrupts::check();
}

void require_extension(const std::filesystem::path& target, std::string_view extension) {
  if (target.extension() == extension) return;
  throw UsageError(strformat("{} does not end in {}", quote(target.native()), extension));
}

}  // namespace onnxkit::cli
