#pragma once

#include <string_view>

#include "report/json.h"
#include "report/table.h"

namespace onnxkit::cli {

class Arguments;

/// Results go to standard output, and a failure to write them throws IoError. Messages go to
/// standard error, and must be escaped already.
class Console {
 public:
  /// --json and --quiet.
  void declare(Arguments& arguments);

  /// Shows what the user asked to see.
  template <typename Report>
  void answer(const Report& result) const {
    print(json_ ? to_json(result).dump() : render(to_tables(result), colors_results()));
  }

  /// Shows what was done, which --quiet leaves out unless --json asks for it.
  template <typename Report>
  void summarize(const Report& result) const {
    if (json_ || !quiet_) answer(result);
  }

  static void print(std::string_view text);
  static bool colors_results();
  /// For when a model takes standard output.
  static void send_results_to_stderr() noexcept;

  /// Of these, --quiet leaves out only notes.
  void note(std::string_view message) const;
  static void warn(std::string_view message);
  static void error(std::string_view message);

  bool shows_progress() const;

 private:
  bool json_ = false;
  bool quiet_ = false;
};

/// Ignores a failure, since there is nowhere left to report it. Safe in a signal handler.
void write_to_stderr(std::string_view text) noexcept;

}  // namespace onnxkit::cli
