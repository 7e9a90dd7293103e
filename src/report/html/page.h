#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "report/html/markup.h"
#include "report/table.h"

namespace onnxkit::report::html {

/// One file with no script and no link to anything: a verdict, key figures, then cards.
class Page {
 public:
  Page(std::string_view kind, Html subject) : kind_(kind), subject_(std::move(subject)) {}

  void add_verdict(Tone tone, const Html& headline, const Html& detail = {});
  void add_figure(const Html& label, const Html& value, const Html& note = {});
  /// "12", with "was 16 −25.0%" below it.
  void add_change(const Html& label, uint64_t before, uint64_t after,
                  std::string (*format)(uint64_t), std::string_view caveat = {});

  /// Cards flow into columns, and a wide one spans them all. One without a body is left out.
  void add_card(const Html& title, const Html& body, const Html& note = {});
  void add_wide_card(const Html& title, const Html& body, const Html& note = {});
  /// Later cards go below all of those so far.
  void end_columns();

  std::string render() const;

 private:
  Html kind_;
  Html subject_;
  Html verdicts_;
  Html figures_;
  Html body_;
  Html columns_;
};

/// In the colour of that tone. The words must say the same without it.
Html toned(Tone tone, const Html& content);

}  // namespace onnxkit::report::html
