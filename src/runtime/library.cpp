#include "onnxkit/runtime/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <mutex>

#include "runtime/library_search.h"
#include "runtime/ort.h"
#include "support/strings.h"

namespace onnxkit::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHowToGetIt =
    "install it with `pip install onnxruntime` (onnxkit's `runtime` extra), or set "
    "ONNXKIT_ORT_LIBRARY to the path of libonnxruntime.so";

struct OpenLibrary {
  LibraryInfo info;
  const OrtApiBase* base = nullptr;
  const OrtApi* api = nullptr;
  uint32_t api_version = 0;
  OrtEnv* environment = nullptr;
};

struct PackageFolder {
  std::mutex mutex;
  fs::path path;
};

PackageFolder& package_folder() {
  static auto& folder = *new PackageFolder;
  return folder;
}

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Whatever it logs as an error it also returns, and that is thrown.
OrtLoggingLevel logging_level() {
  const std::string_view level = environment_variable("ONNXKIT_ORT_LOG");
  if (level.empty()) return ORT_LOGGING_LEVEL_FATAL;
  if (level == "verbose") return ORT_LOGGING_LEVEL_VERBOSE;
  return level == "info" ? ORT_LOGGING_LEVEL_INFO : ORT_LOGGING_LEVEL_WARNING;
}

// Version 1.N has API N. Asking for a newer API instead would make it print a complaint.
uint32_t api_version_of(std::string_view version) {
  uint32_t minor = 0;
  if (!version.starts_with("1.")) return version.starts_with("0.") ? 0 : ORT_API_VERSION;
  std::from_chars(version.data() + 2, version.data() + version.size(), minor);
  return minor;
}

void* open_shared_object(const char* path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

// `subject` says in errors what the file is, and why it was chosen.
OpenLibrary start_library(void* handle, const std::string& subject) {
  const auto unusable = [&](std::string_view cause) {
    return UnavailableError(strformat("cannot use {}: {}; {}", subject, cause, kHowToGetIt));
  };
  if (!handle) throw unusable(escape(dlerror()));
  void* entry = dlsym(handle, "OrtGetApiBase");
  if (!entry) throw unusable("it is not ONNX Runtime");

  OpenLibrary opened;
  opened.base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  opened.info.version = opened.base->GetVersionString();
  opened.api_version = api_version_of(opened.info.version);
  if (opened.api_version >= kOrtApiVersion) opened.api = opened.base->GetApi(kOrtApiVersion);
  if (!opened.api) {
    throw unusable(strformat("it is version {}, and 1.{} or later is needed",
                             escape(opened.info.version), kOrtApiVersion));
  }
  if (Dl_info where; dladdr(entry, &where) != 0) opened.info.path = where.dli_fname;

  const OrtApi& api = *opened.api;
  const auto require = [&](OrtStatus* status) {
    if (!status) return;
    const std::string cause = escape(api.GetErrorMessage(status));
    api.ReleaseStatus(status);
    throw unusable(cause);
  };
  char** names = nullptr;
  int count = 0;
  require(api.GetAvailableProviders(&names, &count));
  opened.info.providers.assign(names, names + count);
  require(api.ReleaseAvailableProviders(names, count));

  // Some builds report usage over the network from the moment that the environment is made, and
  // only this variable comes soon enough to stop it.
  setenv("ORT_DISABLE_TELEMETRY", "1", /*replace=*/0);
  require(api.CreateEnv(logging_level(), "onnxkit", &opened.environment));
  require(api.DisableTelemetryEvents(opened.environment));
  return opened;
}

fs::path installed_library() {
  {
    const std::scoped_lock lock(package_folder().mutex);
    fs::path path = library_in_package(package_folder().path);
    if (!path.empty()) return path;
  }
  for (const fs::path& prefix : environment_prefixes()) {
    fs::path path = library_in_prefix(prefix);
    if (!path.empty()) return path;
  }
  return {};
}

OpenLibrary find_and_start_library() {
  if (const std::string_view named = environment_variable("ONNXKIT_ORT_LIBRARY"); !named.empty()) {
    // dlopen() would search the system for a bare file name.
    const fs::path path = fs::path(".") / named;
    return start_library(open_shared_object(path.c_str()),
                         quote(named) + ", which ONNXKIT_ORT_LIBRARY names");
  }
  if (const fs::path path = installed_library(); !path.empty()) {
    return start_library(open_shared_object(path.c_str()), quote(path.native()));
  }
  std::string cause;
  for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so"}) {
    if (void* handle = open_shared_object(name)) {
      return start_library(handle, "the system's " + quote(name));
    }
    if (cause.empty()) cause = escape(dlerror());
  }
  throw UnavailableError(strformat("ONNX Runtime was not found ({}); {}", cause, kHowToGetIt));
}

// Never destroyed: a session may outlive any static object.
const OpenLibrary& open_library() {
  static const OpenLibrary& opened = *new OpenLibrary(find_and_start_library());
  return opened;
}

}  // namespace

const LibraryInfo& library() { return open_library().info; }

bool is_available() noexcept {
  try {
    open_library();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void set_package_folder(fs::path folder) {
  const std::scoped_lock lock(package_folder().mutex);
  package_folder().path = std::move(folder);
}

const OrtApi& ort() { return *open_library().api; }

const OrtApi* ort_since(uint32_t version) {
  const OpenLibrary& opened = open_library();
  return version <= opened.api_version ? opened.base->GetApi(version) : nullptr;
}

OrtEnv& ort_environment() { return *open_library().environment; }

void throw_status(OrtStatus* status, std::string_view context) {
  const Owned<OrtStatus> owned(status);
  std::string message = ort().GetErrorMessage(status);
  std::ranges::replace(message, '\n', ' ');
  message.erase(message.find_last_not_of(' ') + 1);
  throw RuntimeError(
      strformat("{}: {}", context.empty() ? "ONNX Runtime failed" : context, escape(message)));
}

}  // namespace onnxkit::runtime
