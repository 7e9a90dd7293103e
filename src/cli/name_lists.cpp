#include "cli/name_lists.h"

#include "cli/arguments.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

// The items between commas, each split at '=' if `has_sides`. Empty items are left out.
std::vector<std::vector<std::string>> split_name_list(std::string_view list, bool has_sides) {
  constexpr std::string_view kSpecial = ",=\\";
  const std::vector<std::string> blank(1);
  std::vector<std::vector<std::string>> items(1, blank);
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\\' && i + 1 < list.size() &&
        kSpecial.find(list[i + 1]) != std::string_view::npos) {
      items.back().back() += list[++i];
    } else if (list[i] == ',') {
      items.push_back(blank);
    } else if (list[i] == '=' && has_sides) {
      items.back().emplace_back();
    } else {
      items.back().back() += list[i];
    }
  }
  std::erase(items, blank);
  return items;
}

}  // namespace

void append_value_names(std::vector<std::string>& names, std::string_view list) {
  for (const auto& item : split_name_list(list, false)) names.push_back(item.front());
}

void append_connections(std::vector<Connection>& connections, std::string_view list) {
  const auto items = split_name_list(list, true);
  if (items.empty()) throw UsageError("it needs OUTPUT=INPUT");
  for (const auto& sides : items) {
    if (sides.size() > 2 || sides.front().empty() || sides.back().empty()) {
      throw UsageError(quote(list) +
                       " is not a list of OUTPUT=INPUT; in a name, write \\= and \\,");
    }
    connections.push_back({sides.front(), sides.back()});
  }
}

}  // namespace onnxkit::cli
