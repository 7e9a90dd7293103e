#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/support/error.h"

namespace onnxkit::cli {

/// The command line is wrong.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The arguments of one verb. The parser behind it is slow to compile, so only arguments.cpp sees
/// it. The targets and handlers are used during parse().
class Arguments {
 public:
  /// May throw UsageError to refuse the text. The option's name is added to the message.
  using Handler = std::function<void(const std::string&)>;

  struct Declared {
    enum class Kind : uint8_t { kPath, kFlag, kOption };

    Kind kind = Kind::kFlag;
    std::vector<std::string> names;
    std::string help;
    std::string placeholder;
    Handler handler;
    bool repeats = false;
  };

  Arguments(const std::string& command, const std::string& summary);
  ~Arguments();
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;

  /// The heading in the help for the options that follow.
  void section(const std::string& heading);

  /// A positional argument. It stays empty if it is not given: see require(). Any but OUT
  /// is an input, and only one of those may be "-".
  void path(const std::string& name, std::filesystem::path& target, const std::string& help);
  /// `names` is such as "-q,--quiet".
  void flag(const std::string& names, bool& target, const std::string& help);
  /// `placeholder` stands for the value in the help. Shells complete file names for one that holds
  /// FILE, folders for DIR, and else the words of the help that the handler accepts.
  void option(const std::string& name, const std::string& placeholder, const std::string& help,
              Handler handler);
  /// An option that may be given several times.
  void repeated(const std::string& name, const std::string& placeholder, const std::string& help,
                Handler handler);

  /// `argv[0]` is the verb. Returns false if the help was asked for. Throws UsageError.
  bool parse(int argc, const char* const* argv);
  std::string help() const;
  const std::vector<Declared>& declared() const noexcept { return declared_; }
  /// Once parse() is done, whether an input is "-".
  std::shared_ptr<const bool> reads_standard_input() const { return reads_standard_input_; }

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  std::vector<Declared> declared_;
  std::shared_ptr<bool> reads_standard_input_ = std::make_shared<bool>(false);
};

/// These throw UsageError.
void require(const std::filesystem::path& path, std::string_view name);
uint64_t parse_count(std::string_view text);
/// A count that has to fit in that type.
int parse_int(std::string_view text);
int64_t parse_int64(std::string_view text);
/// A count of bytes, or of K, M or G (also KiB, MiB, GiB), which are powers of 1024.
uint64_t parse_size(std::string_view text);

/// Nothing unless all of the text is a finite number.
std::optional<double> parse_real(const std::string& text);
std::optional<double> parse_real_or_infinity(const std::string& text);

/// The items of "a,,c", with those that are empty. An empty list has none.
std::vector<std::string_view> split_items(std::string_view list);
/// Appends the items of "a,b,c" that are not empty.
void append_items(std::vector<std::string>& items, std::string_view list);

}  // namespace onnxkit::cli
