#include "cli/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

#include "cli/console.h"
#include "cli/status.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

std::atomic<bool> deferring = false;
std::atomic<bool> interrupted = false;
std::string mapped_input;

[[noreturn]] void die(std::initializer_list<std::string_view> message) noexcept {
  write_to_stderr("onnxkit: error: ");
  for (const std::string_view part : message) write_to_stderr(part);
  write_to_stderr("\n");
  std::_Exit(static_cast<int>(Status::kFailed));
}

void on_interrupt(int /*signal*/) {
  if (!deferring) die({"interrupted"});
  interrupted = true;
}

void on_bus_error(int /*signal*/) {
  die({"cannot read ", mapped_input.empty() ? std::string_view("a file") : mapped_input,
       " or its data: it was cut short while it was in use, or its disk failed"});
}

// For an exception in a place that cannot pass it on, such as a destructor.
[[noreturn]] void on_terminate() noexcept {
  try {
    if (const auto exception = std::current_exception()) std::rethrow_exception(exception);
    die({"internal error"});
  } catch (const std::bad_alloc&) {
    die({"out of memory"});
  } catch (const std::exception& error) {
    die({"internal error: ", error.what()});
  }
}

void handle(int signal, void (*handler)(int)) noexcept {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

// As it is under nohup, and in the background of a script.
bool is_ignored(int signal) noexcept {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void prepare_process() {
  // A model would take the number of a closed descriptor, and get the messages meant for it. The
  // stand-in is read-only, so that writing a result still fails.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }

  // The write that would raise these fails instead, and is reported as any other.
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);

  handle(SIGBUS, on_bus_error);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) handle(signal, on_interrupt);
  }
  std::set_terminate(on_terminate);
}

void add_mapped_input(const std::filesystem::path& path) {
  mapped_input += (mapped_input.empty() ? "" : ", ") + quote(path.native());
}

DeferInterrupts::DeferInterrupts() noexcept : was_deferring_(deferring) { deferring = true; }

DeferInterrupts::~DeferInterrupts() { deferring = was_deferring_; }

bool DeferInterrupts::has_come() noexcept { return interrupted; }

void DeferInterrupts::check() {
  if (interrupted) throw Interrupted("interrupted; no file was changed");
}

}  // namespace onnxkit::cli
