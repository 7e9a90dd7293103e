#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/html/markup.h"
#include "report/table.h"

namespace onnxkit::report::html {

/// A table that keeps its first rows, and says how many it leaves out.
class Listing {
 public:
  static constexpr size_t kMostRows = 40;

  /// `columns` has '<' (text), '>' (a number) or '=' (bars) for each column.
  explicit Listing(std::string_view columns, const std::vector<Html>& heading = {},
                   size_t most_rows = kMostRows);

  void add(const std::vector<Html>& row);

  /// A row for each item. `row_of` is not called for those that are left out.
  template <typename Items, typename RowOf>
  Listing& add_each(const Items& items, const RowOf& row_of) {
    for (const auto& item : items) add(count_ < most_rows_ ? row_of(item) : std::vector<Html>());
    return *this;
  }

  /// Empty if it has no rows but its heading.
  Html render() const;

 private:
  std::string columns_;
  size_t most_rows_;
  size_t count_ = 0;
  Html rows_;
};

using Row = std::vector<Html>;

/// Tables that were made for the terminal.
Html render_tables(const std::vector<Table>& tables, size_t most_rows = Listing::kMostRows);

Html bar(uint64_t amount, uint64_t largest);
/// A pale bar over a strong one.
Html bar_pair(uint64_t before, uint64_t after, uint64_t largest);

struct Amount {
  std::string label;
  uint64_t amount = 0;
};

/// Each amount with a bar and its share of `total`, the largest first.
Html ranking(const Html& label, const Html& unit, std::vector<Amount> amounts, uint64_t total,
             std::string (*format)(uint64_t));

}  // namespace onnxkit::report::html
