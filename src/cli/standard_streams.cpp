#include "cli/standard_streams.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "cli/arguments.h"
#include "cli/console.h"
#include "format/data_layout.h"
#include "format/errors.h"
#include "format/foreign_files.h"
#include "format/save_to_sink.h"
#include "ir/access.h"
#include "onnxkit/format/io.h"
#include "support/chunks.h"
#include "support/input_file.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

constexpr std::string_view kStandardInput = "standard input";

// Returns 0 at the end.
size_t read_standard_input(MutableBytes room) {
  for (;;) {
    const ssize_t count = read(STDIN_FILENO, room.data(), room.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno == EAGAIN) {
      pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
      poll(&readable, 1, -1);
    } else if (errno != EINTR) {
      throw_system_error("read", kStandardInput, errno);
    }
  }
}

Descriptor spool_standard_input() {
  const char* given = std::getenv("TMPDIR");
  const std::string folder = given && *given != '\0' ? given : "/tmp";
  try {
    std::string name = folder + "/onnxkit-XXXXXX";
    Descriptor file(mkstemp(name.data()));
    if (!file) throw_system_error("write", folder, errno);
    unlink(name.c_str());
    FileSink sink(file.get(), folder);
    std::vector<std::byte> chunk(kChunkBytes);
    while (const size_t count = read_standard_input(chunk)) sink.write(Bytes(chunk).first(count));
    sink.flush();
    return file;
  } catch (const IoError&) {
    rethrow_with_context("cannot copy standard input to a temporary file in TMPDIR");
  }
}

bool standard_input_is_a_whole_file() {
  struct stat status{};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
         lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && access("/dev/fd/0", R_OK) == 0;
}

std::string_view after_comments(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) return text;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

Format recognize_format(std::string_view content) {
  // What is no model at all gets the best explanation from the binary reader.
  if (!identify_foreign_file(content).value_or("").starts_with("text")) return Format::kBinary;
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  content = after_comments(content);
  if (content.starts_with('{')) return Format::kJson;
  // A field's name is followed by its value, and a graph's by its inputs.
  const size_t word = std::min(content.find_first_of(" \t\r\n:{<(#"), content.size());
  const std::string_view next = after_comments(content.substr(word));
  const bool is_field = word > 0 && (next.starts_with(':') || next.starts_with('{'));
  return is_field ? Format::kTextProto : Format::kText;
}

// Errors should not show the name under which the descriptor is opened.
Ref<Model> load_descriptor(const std::string& path, const LoadOptions& options) {
  try {
    return load(path, options);
  } catch (const Error& error) {
    std::string message = error.what();
    if (const size_t at = message.find(quote(path)); at != std::string::npos) {
      message.replace(at, quote(path).size(), kStandardInput);
    }
    throw Error(message);
  }
}

// For the message of a save that would replace the model's data.
void name_origin(Model& model) {
  auto origin = std::make_shared<IrAccess::ModelOrigin>(*IrAccess::origin(model));
  origin->model_paths = {std::string(kStandardInput)};
  IrAccess::set_origin(model, std::move(origin));
}

}  // namespace

Ref<Model> load_standard_input(LoadOptions options, report::LoadedFile& file) {
  if (isatty(STDIN_FILENO) != 0) {
    throw UsageError("standard input is a terminal; pipe a model into it, or name a file");
  }
  const Descriptor spool = standard_input_is_a_whole_file() ? Descriptor() : spool_standard_input();
  const std::string path = strformat("/dev/fd/{}", spool ? spool.get() : STDIN_FILENO);
  const InputFile input(path);
  file.bytes = input.size();
  if (!options.format) options.format = recognize_format(to_chars(MappedFile(input).bytes()));
  if (options.data_dir) {
    Ref<Model> model = load_descriptor(path, options);
    if (spool) name_origin(*model);
    return model;
  }

  // The working folder is no default: a stranger's model could then name any file under it.
  options.data_dir = "/dev/null";
  const bool can_do_without = std::exchange(options.defer_external_data, true);
  Ref<Model> model = load_descriptor(path, options);
  if (std::ranges::any_of(dense_tensors_of(*model),
                          [](const Tensor* tensor) { return tensor->external() != nullptr; })) {
    const std::string message =
        "the model on standard input has external data; name its folder with --data-dir";
    if (!can_do_without) throw IoError(message);
    Console::warn(message);
  }
  return model;
}

SaveResult save_to_standard_output(const Model& model, const SaveOptions& options) {
  FileSink output(STDOUT_FILENO, "standard output");
  SaveResult result = save_to_sink(model, output, options);
  output.flush();
  return result;
}

}  // namespace onnxkit::cli
