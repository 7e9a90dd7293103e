#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "cli/completion.h"
#include "cli/process.h"
#include "cli/verb.h"
#include "onnxkit/support/version.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

std::string overview() {
  std::sort(verbs().begin(), verbs().end(),
            [](const VerbInfo& a, const VerbInfo& b) { return a.name < b.name; });
  std::string text =
      "Open, edit, optimize and save ONNX models of any size\n\n"
      "Usage: onnxkit VERB IN [OUT] [options]\n"
      "       onnxkit VERB --help\n"
      "       onnxkit completion bash|zsh\n"
      "       onnxkit --version\n\n"
      "Verbs:\n";
  for (const VerbInfo& verb : verbs()) text += strformat("  {:<10}{}\n", verb.name, verb.summary);
  return text;
}

class Program {
 public:
  Status run(int argc, const char* const* argv) {
    try {
      return dispatch(argc, argv);
    } catch (const UsageError& error) {
      Console::error(strformat("{}; see '{} --help'", error.what(), command_));
    } catch (const Error& error) {
      Console::error(error.what());
    } catch (const std::bad_alloc&) {
      verb_.reset();  // The message needs memory too.
      Console::error("out of memory");
    } catch (const std::exception& error) {
      Console::error("internal error: " + escape(error.what()));
    }
    return Status::kFailed;
  }

 private:
  Status dispatch(int argc, const char* const* argv) {
    if (argc < 2) {
      write_to_stderr(overview());
      return Status::kFailed;
    }
    const std::string_view first = argv[1];
    if (first == "--help" || first == "-h") return show(overview());
    if (first == "--version") return show(strformat("onnxkit {}\n", version()));
    if (first == "completion") {
      const std::string_view shell = argc == 3 ? argv[2] : "";
      return show(shell == "--help" || shell == "-h" ? overview() : completion_script(shell));
    }
    for (const VerbInfo& info : verbs()) {
      if (info.name == first) return run_verb(info, argc - 1, argv + 1);
    }
    throw UsageError(quote(first) + " is not a verb");
  }

  Status run_verb(const VerbInfo& info, int argc, const char* const* argv) {
    command_ = strformat("onnxkit {}", info.name);
    Arguments arguments(command_, std::string(info.summary));
    Console console;
    console.declare(arguments);
    verb_ = info.make();
    verb_->declare(arguments);
    if (arguments.parse(argc, argv)) return verb_->run(console);
    return show(strformat("{}\nExample:\n  {}\n", arguments.help(), info.example));
  }

  static Status show(std::string_view text) {
    Console::print(text);
    return Status::kDone;
  }

  std::string command_ = "onnxkit";
  std::unique_ptr<Verb> verb_;
};

}  // namespace
}  // namespace onnxkit::cli

int main(int argc, char** argv) {
  onnxkit::cli::prepare_process();
  onnxkit::cli::Program program;
  const int status = static_cast<int>(program.run(argc, argv));
#ifdef ONNXKIT_CHECKS_LEAKS
  return status;
#else
  std::_Exit(status);  // Nothing is buffered, and the system frees a large graph much sooner.
#endif
}
