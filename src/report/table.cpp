#include "report/table.h"

#include <algorithm>

#include "support/strings.h"

namespace onnxkit::report {
namespace {

// A longer cell sticks out, so that one huge name does not pad every row.
constexpr size_t kWidestColumn = 72;
constexpr size_t kGap = 2;

size_t character_count(std::string_view utf8) noexcept {
  return static_cast<size_t>(std::count_if(utf8.begin(), utf8.end(), [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
  }));
}

std::string_view terminal_code(Tone tone) noexcept {
  switch (tone) {
    case Tone::kHeading:
      return "1";
    case Tone::kGood:
      return "32";
    case Tone::kNotice:
      return "33";
    case Tone::kBad:
      return "1;31";
    case Tone::kPlain:
      break;
  }
  return {};
}

}  // namespace

std::string paint(std::string_view text, Tone tone, bool color) {
  if (!color || tone == Tone::kPlain || text.empty()) return std::string(text);
  return strformat("\x1b[{}m{}\x1b[0m", terminal_code(tone), text);
}

Table::Table(std::string_view alignment, std::vector<Cell> heading)
    : alignment_(alignment), heading_rows_(heading.empty() ? 0 : 1) {
  for (Cell& cell : heading) cell.tone = Tone::kHeading;
  if (!heading.empty()) add(std::move(heading));
}

void Table::add(std::vector<Cell> row) {
  row.resize(alignment_.size(), "");
  for (Cell& cell : row) cell.text = escape(cell.text);
  rows_.push_back(std::move(row));
}

std::string Table::render(bool color) const {
  if (rows_.size() == heading_rows_) return {};

  std::vector<size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t width = character_count(row[i].text);
      if (width <= kWidestColumn) widths[i] = std::max(widths[i], width);
    }
  }

  std::string text;
  for (const auto& row : rows_) {
    size_t owed = 0;  // Spaces are written only when text follows them.
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t padding = widths[i] - std::min(widths[i], character_count(row[i].text));
      const bool right = alignment_[i] == '>';
      if (right) owed += padding;
      if (!row[i].text.empty()) {
        text.append(owed, ' ') += paint(row[i].text, row[i].tone, color);
        owed = 0;
      }
      owed += (right ? 0 : padding) + kGap;
    }
    text += '\n';
  }
  return text;
}

std::string render(const std::vector<Table>& tables, bool color) {
  std::string text;
  for (const Table& table : tables) {
    const std::string part = table.render(color);
    if (!text.empty() && !part.empty()) text += '\n';
    text += part;
  }
  return text;
}

}  // namespace onnxkit::report
