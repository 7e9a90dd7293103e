#include "report/html/markup.h"

#include "support/strings.h"

namespace onnxkit::report::html {
namespace {

// Names tend to differ at their end, so both ends stay.
std::string without_middle(std::string_view text) {
  constexpr size_t kKeptAtEachEnd = 300;
  if (text.size() <= 2 * kKeptAtEachEnd) return std::string(text);
  const auto character_start = [&](size_t position) {
    const size_t earliest = position - 3;
    while (position > earliest && utf8_length(text.substr(position)) == 0) --position;
    return position;
  };
  return strformat("{}…{}", text.substr(0, character_start(kKeptAtEachEnd)),
                   text.substr(character_start(text.size() - kKeptAtEachEnd)));
}

}  // namespace

Html::Html(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  for (const char byte : escape(without_middle(text))) {
    if (kSpecial.find(byte) == std::string_view::npos) {
      source_ += byte;
    } else {
      source_ += strformat("&#{};", static_cast<int>(byte));
    }
  }
}

Html::Html(Pattern pattern, std::initializer_list<Html> parts) {
  std::string_view rest = pattern.text;
  for (const Html& part : parts) {
    const size_t slot = rest.find("{}");
    source_.append(rest.substr(0, slot)).append(part.source_);
    rest = slot == std::string_view::npos ? "" : rest.substr(slot + 2);
  }
  source_ += rest;
}

}  // namespace onnxkit::report::html
