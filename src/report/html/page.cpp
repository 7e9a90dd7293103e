#include "report/html/page.h"

#include "onnxkit/support/version.h"
#include "report/html/numbers.h"
#include "report/html/style.h"

namespace onnxkit::report::html {
namespace {

const char* class_of(Tone tone) noexcept {
  if (tone == Tone::kGood) return "good";
  if (tone == Tone::kNotice) return "notice";
  if (tone == Tone::kBad) return "bad";
  return tone == Tone::kHeading ? "label" : "";
}

Html card(const Html& title, const Html& body, const Html& note) {
  if (body.empty()) return {};
  return markup("<section><h2>{}</h2>{}{}</section>\n", title,
                note.empty() ? Html() : markup("<p class='note'>{}</p>", note), body);
}

Html flowed(const Html& cards) {
  return cards.empty() ? Html() : markup("<div class='columns'>\n{}</div>\n", cards);
}

}  // namespace

Html toned(Tone tone, const Html& content) {
  if (tone == Tone::kPlain) return content;
  return markup("<span class='{}'>{}</span>", class_of(tone), content);
}

void Page::add_verdict(Tone tone, const Html& headline, const Html& detail) {
  verdicts_ += markup("<div class='verdict {}'><strong>{}</strong>{}</div>\n", class_of(tone),
                      headline, detail.empty() ? Html() : markup("<p>{}</p>", detail));
}

void Page::add_figure(const Html& label, const Html& value, const Html& note) {
  figures_ +=
      markup("<div><dt>{}</dt><dd class='value'>{}</dd><dd>{}</dd></div>\n", label, value, note);
}

void Page::add_change(const Html& label, uint64_t before, uint64_t after,
                      std::string (*format)(uint64_t), std::string_view caveat) {
  Html note = before == after
                  ? Html("unchanged")
                  : markup("was {} <b>{}</b>", format(before), relative_change(before, after));
  if (!caveat.empty()) note += markup("<br>{}", caveat);
  add_figure(label, format(after), note);
}

void Page::add_card(const Html& title, const Html& body, const Html& note) {
  columns_ += card(title, body, note);
}

void Page::add_wide_card(const Html& title, const Html& body, const Html& note) {
  if (body.empty()) return;
  end_columns();
  body_ += card(title, body, note);
}

void Page::end_columns() {
  body_ += flowed(columns_);
  columns_ = {};
}

// The empty icon keeps a browser from asking a server for one.
std::string Page::render() const {
  return markup(R"(<!DOCTYPE html>
<html lang='en'><head><meta charset='utf-8'>
<meta http-equiv='Content-Security-Policy'
 content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name='viewport' content='width=device-width, initial-scale=1'>
<link rel='icon' href='data:,'>
<title>{}: {}</title>
<style>{}</style></head>
<body><main><header><p>onnxkit {}</p><h1>{}</h1></header>
{}<dl class='figures'>
{}</dl>
{}{}<footer>Made by onnxkit {}</footer></main></body></html>
)",
                kind_, subject_, markup(kStyle), kind_, subject_, verdicts_, figures_, body_,
                flowed(columns_), version())
      .source();
}

}  // namespace onnxkit::report::html
