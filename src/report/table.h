#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace onnxkit::report {

enum class Tone : uint8_t { kPlain, kHeading, kGood, kNotice, kBad };

/// `text` between the terminal's codes for that tone, or as it is without `color`.
std::string paint(std::string_view text, Tone tone, bool color);

struct Cell {
  Cell(std::string content, Tone look = Tone::kPlain) : text(std::move(content)), tone(look) {}
  Cell(std::string_view content) : text(content) {}
  Cell(const char* content) : text(content) {}

  /// Not escaped: the table does that.
  std::string text;
  Tone tone = Tone::kPlain;
};

/// Aligned columns of text that is safe to show, wherever it came from.
class Table {
 public:
  /// `alignment` has '<' (left) or '>' (right) for each column. A row may have fewer cells.
  explicit Table(std::string_view alignment, std::vector<Cell> heading = {});

  void add(std::vector<Cell> row);

  const std::string& alignment() const noexcept { return alignment_; }
  /// The cells, escaped by now. The heading has none if there is no heading.
  std::vector<Cell> heading() const { return heading_rows_ > 0 ? rows_[0] : std::vector<Cell>(); }
  std::span<const std::vector<Cell>> rows() const noexcept {
    return std::span(rows_).subspan(heading_rows_);
  }

  /// Empty if it has no rows but its heading.
  std::string render(bool color) const;

 private:
  std::string alignment_;
  std::vector<std::vector<Cell>> rows_;
  size_t heading_rows_;
};

/// The tables that have rows, with a blank line between them.
std::string render(const std::vector<Table>& tables, bool color);

}  // namespace onnxkit::report
