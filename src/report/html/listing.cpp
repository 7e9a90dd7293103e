#include "report/html/listing.h"

#include <algorithm>
#include <functional>

#include "report/html/numbers.h"
#include "report/html/page.h"
#include "report/units.h"

namespace onnxkit::report::html {
namespace {

Html row_markup(Pattern cell, std::string_view columns, const Row& row) {
  Html cells;
  for (size_t i = 0; i < columns.size(); ++i) {
    const char* kind = columns[i] == '>' ? "number" : "text";
    cells += markup(cell, columns[i] == '=' ? "chart" : kind, i < row.size() ? row[i] : Html());
  }
  return markup("<tr>{}</tr>\n", cells);
}

Html bar_of_class(const char* name, uint64_t amount, uint64_t largest) {
  return markup("<i class='{}' style='width:max({},{}px)'></i>", name,
                length_of(static_cast<double>(amount), static_cast<double>(largest)),
                amount > 0 ? "1" : "0");
}

}  // namespace

Listing::Listing(std::string_view columns, const Row& heading, size_t most_rows)
    : columns_(columns), most_rows_(most_rows) {
  if (!heading.empty()) rows_ = row_markup("<th class='{}'>{}</th>", columns_, heading);
}

void Listing::add(const Row& row) {
  if (count_++ < most_rows_) rows_ += row_markup("<td class='{}'>{}</td>", columns_, row);
}

Html Listing::render() const {
  if (count_ == 0) return {};
  Html more;
  if (count_ > most_rows_) {
    more = markup("<p class='note'>The first {} of {} are shown.</p>", format_count(most_rows_),
                  format_count(count_));
  }
  return markup("<div class='listing'><table>\n{}</table>{}</div>", rows_, more);
}

Html render_tables(const std::vector<Table>& tables, size_t most_rows) {
  const auto row_of = [](const std::vector<Cell>& cells) {
    Row row;
    for (const Cell& cell : cells) row.push_back(toned(cell.tone, cell.text));
    return row;
  };
  Html result;
  for (const Table& table : tables) {
    result += Listing(table.alignment(), row_of(table.heading()), most_rows)
                  .add_each(table.rows(), row_of)
                  .render();
  }
  return result;
}

Html bar(uint64_t amount, uint64_t largest) { return bar_of_class("", amount, largest); }

Html bar_pair(uint64_t before, uint64_t after, uint64_t largest) {
  return bar_of_class("before", before, largest) += bar_of_class("after", after, largest);
}

Html ranking(const Html& label, const Html& unit, std::vector<Amount> amounts, uint64_t total,
             std::string (*format)(uint64_t)) {
  constexpr size_t kMostRanked = 25;
  std::erase_if(amounts, [](const Amount& each) { return each.amount == 0; });
  std::ranges::stable_sort(amounts, std::greater(), &Amount::amount);
  const auto row_of = [&](const Amount& each) -> Row {
    return {each.label, bar(each.amount, amounts.front().amount), format(each.amount),
            share_of(each.amount, total)};
  };
  return Listing("<=>>", {label, "", unit, "Share"}, kMostRanked)
      .add_each(amounts, row_of)
      .render();
}

}  // namespace onnxkit::report::html
