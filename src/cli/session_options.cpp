#include "cli/session_options.h"

#include <algorithm>
#include <array>

#include "support/strings.h"

namespace onnxkit::cli {
namespace {

constexpr uint64_t kMostThreads = 4096;
// In the order of runtime::GraphOptimization.
constexpr std::array<std::string_view, 4> kOrtLevels = {"none", "basic", "extended", "all"};

runtime::Provider parse_provider(std::string_view text) {
  const size_t colon = text.find(':');
  runtime::Provider provider{std::string(text.substr(0, colon))};
  if (provider.name.empty()) throw UsageError("the name of a provider is required");
  std::vector<std::string> items;
  if (colon != std::string_view::npos) append_items(items, text.substr(colon + 1));
  for (const std::string& item : items) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw UsageError(quote(item) + " is not of the form device_id=0");
    }
    provider.options[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return provider;
}

int parse_threads(std::string_view text) {
  const uint64_t count = parse_count(text);
  if (count > kMostThreads) {
    throw UsageError(strformat("{} is more than {}", quote(text), kMostThreads));
  }
  return static_cast<int>(count);
}

runtime::GraphOptimization parse_ort_level(std::string_view text) {
  const auto* const level = std::ranges::find(kOrtLevels, text);
  if (level == kOrtLevels.end()) {
    throw UsageError(quote(text) + " is not one of none, basic, extended and all");
  }
  return static_cast<runtime::GraphOptimization>(level - kOrtLevels.begin());
}

}  // namespace

void declare_session_options(Arguments& arguments, runtime::SessionOptions& options) {
  arguments.section("ONNX RUNTIME");
  arguments.repeated(
      "--provider", "NAME[:K=V,...]", "A provider, such as cuda:device_id=1 (default: cpu)",
      [&options](const std::string& text) { options.providers.push_back(parse_provider(text)); });
  arguments.option(
      "--threads", "N", "Threads within a node (default: 0, the runtime's choice)",
      [&options](const std::string& text) { options.intra_op_threads = parse_threads(text); });
  arguments.option(
      "--ort-optimization", "LEVEL",
      strformat("none, basic, extended or all (default: {})",
                kOrtLevels.at(static_cast<size_t>(options.optimization))),
      [&options](const std::string& text) { options.optimization = parse_ort_level(text); });
}

runtime::Session open_session(const Model& model, const std::filesystem::path& path,
                              const runtime::SessionOptions& options) {
  try {
    return runtime::Session(model, options);
  } catch (const runtime::RuntimeError& error) {
    throw runtime::RuntimeError(strformat("cannot run {}: {}", quote(path.native()), error.what()));
  }
}

}  // namespace onnxkit::cli
