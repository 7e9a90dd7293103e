#include "cli/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <span>

#include "cli/arguments.h"
#include "onnxkit/support/sink.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

using report::Tone;

int results_descriptor = STDOUT_FILENO;

std::string_view environment(const char* name) noexcept {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool is_terminal(int descriptor) noexcept {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

bool takes_color(int descriptor) noexcept {
  return is_terminal(descriptor) && environment("NO_COLOR").empty();
}

void tell(std::string_view label, Tone tone, std::string_view message) {
  write_to_stderr(strformat("onnxkit: {} {}\n",
                            report::paint(label, tone, takes_color(STDERR_FILENO)), message));
}

}  // namespace

void Console::declare(Arguments& arguments) {
  arguments.flag("--json", json_, "Print the result as JSON");
  arguments.flag("-q,--quiet", quiet_, "Leave out progress, notes and summaries");
}

void Console::print(std::string_view text) {
  FileSink output(results_descriptor,
                  results_descriptor == STDOUT_FILENO ? "standard output" : "standard error");
  output.write(std::as_bytes(std::span(text)));
  output.flush();
}

bool Console::colors_results() { return takes_color(results_descriptor); }

void Console::send_results_to_stderr() noexcept { results_descriptor = STDERR_FILENO; }

void Console::note(std::string_view message) const {
  if (!quiet_) tell("note:", Tone::kHeading, message);
}

void Console::warn(std::string_view message) { tell("warning:", Tone::kNotice, message); }

void Console::error(std::string_view message) { tell("error:", Tone::kBad, message); }

bool Console::shows_progress() const { return !quiet_ && is_terminal(STDERR_FILENO); }

void write_to_stderr(std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t count = write(STDERR_FILENO, text.data(), text.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return;
    text.remove_prefix(static_cast<size_t>(count));
  }
}

}  // namespace onnxkit::cli
