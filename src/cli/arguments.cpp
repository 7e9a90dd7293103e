#include "cli/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "support/strings.h"

namespace onnxkit::cli {
namespace {

constexpr size_t kHelpColumn = 33;

// Takes the digits off the front of `rest`, which is the end of `text`.
uint64_t take_number(std::string_view& rest, std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error == std::errc::result_out_of_range) throw UsageError(quote(text) + " is too large");
  if (error != std::errc()) throw UsageError(quote(text) + " is not a whole number of 0 or more");
  rest.remove_prefix(static_cast<size_t>(end - rest.data()));
  return number;
}

template <typename T>
T parse_count_as(std::string_view text) {
  const uint64_t count = parse_count(text);
  if (!std::in_range<T>(count)) throw UsageError(quote(text) + " is too large");
  return static_cast<T>(count);
}

}  // namespace

struct Arguments::Parser {
  CLI::Option& add(const std::string& name, const std::string& placeholder, const std::string& help,
                   Handler handler) {
    auto handle_each = [name, handler = std::move(handler)](CLI::results_t values) {
      // CLI11 takes "{}" for an empty list, and marks it so. Here it is text like any other.
      if (values == CLI::results_t{"{}", "%%"}) values.pop_back();
      try {
        for (const std::string& value : values) handler(value);
      } catch (const UsageError& error) {
        throw UsageError(strformat("{}: {}", name, error.what()));
      }
      return true;
    };
    return *app.add_option(name, CLI::callback_t(std::move(handle_each)), help)
                ->type_name(placeholder);
  }

  CLI::App app;
};

Arguments::Arguments(const std::string& command, const std::string& summary)
    : parser_(std::make_unique<Parser>()) {
  parser_->app.name(command)->description(summary);
  parser_->app.set_help_flag("-h,--help", "Show this help");
  parser_->app.get_formatter()->column_width(kHelpColumn);
  declared_.push_back({Declared::Kind::kFlag, {"-h", "--help"}, "Show this help"});
}

Arguments::~Arguments() = default;

void Arguments::section(const std::string& heading) {
  parser_->app.option_defaults()->group(heading);
}

void Arguments::path(const std::string& name, std::filesystem::path& target,
                     const std::string& help) {
  declared_.push_back({Declared::Kind::kPath, {name}, help});
  parser_->add(name, "", help, [this, &target, is_input = name != "OUT"](const std::string& text) {
    target = text;
    if (is_input && text == "-" && std::exchange(*reads_standard_input_, true)) {
      throw UsageError("only one model can come from standard input");
    }
  });
}

void Arguments::flag(const std::string& names, bool& target, const std::string& help) {
  append_items(declared_.emplace_back(Declared{.help = help}).names, names);
  parser_->app.add_flag_callback(names, [&target] { target = true; }, help);
}

void Arguments::option(const std::string& name, const std::string& placeholder,
                       const std::string& help, Handler handler) {
  declared_.push_back({Declared::Kind::kOption, {name}, help, placeholder, handler});
  parser_->add(name, placeholder, help, std::move(handler));
}

void Arguments::repeated(const std::string& name, const std::string& placeholder,
                         const std::string& help, Handler handler) {
  declared_.push_back({Declared::Kind::kOption, {name}, help, placeholder, handler, true});
  parser_->add(name, placeholder, help, std::move(handler))
      .multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

bool Arguments::parse(int argc, const char* const* argv) {
  try {
    parser_->app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(escape(error.what()));
  }
  return true;
}

std::string Arguments::help() const {
  std::string text = parser_->app.help();
  text.erase(text.find_last_not_of(" \n") + 1);
  return text + '\n';
}

void require(const std::filesystem::path& path, std::string_view name) {
  if (path.empty()) throw UsageError(strformat("{} is required", name));
}

uint64_t parse_count(std::string_view text) {
  std::string_view rest = text;
  const uint64_t count = take_number(rest, text);
  if (!rest.empty()) throw UsageError(quote(text) + " is not a whole number");
  return count;
}

int parse_int(std::string_view text) { return parse_count_as<int>(text); }

int64_t parse_int64(std::string_view text) { return parse_count_as<int64_t>(text); }

uint64_t parse_size(std::string_view text) {
  std::string_view unit = text;
  const uint64_t count = take_number(unit, text);
  if (unit.empty()) return count;
  const size_t prefix = std::string_view("KMG").find(unit[0]);
  if (prefix == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "iB")) {
    throw UsageError(quote(text) + " is not a size, such as 1024, 64K or 2M");
  }
  const size_t shift = 10 * (prefix + 1);
  if (count > std::numeric_limits<uint64_t>::max() >> shift) {
    throw UsageError(quote(text) + " is too large");
  }
  return count << shift;
}

std::optional<double> parse_real_or_infinity(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || std::isnan(number)) return std::nullopt;
  return number;
}

std::optional<double> parse_real(const std::string& text) {
  const std::optional<double> number = parse_real_or_infinity(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::vector<std::string_view> split_items(std::string_view list) {
  std::vector<std::string_view> items;
  for (size_t start = 0; !list.empty() && start <= list.size(); start += items.back().size() + 1) {
    items.push_back(list.substr(start, list.find(',', start) - start));
  }
  return items;
}

void append_items(std::vector<std::string>& items, std::string_view list) {
  for (const std::string_view item : split_items(list)) {
    if (!item.empty()) items.emplace_back(item);
  }
}

}  // namespace onnxkit::cli
