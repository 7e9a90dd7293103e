#include "report/diff_report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr size_t kDiffRows = 10;
constexpr size_t kDiffDetails = 3;
constexpr size_t kDiffTextBytes = 60;

Cell change_cell(Change change) {
  constexpr std::array kTones{Tone::kGood, Tone::kBad, Tone::kNotice};
  return {std::string(to_string(change)), kTones[static_cast<size_t>(change)]};
}

// Such as "3 added, 1 changed, 40 the same".
template <typename Item>
std::string change_counts(const std::vector<Item>& items, size_t same) {
  std::string text;
  for (const Change change : {Change::kAdded, Change::kRemoved, Change::kChanged}) {
    if (const size_t count = std::ranges::count(items, change, &Item::change)) {
      text += strformat("{} {}, ", format_count(count), to_string(change));
    }
  }
  return text + format_count(same) + " the same";
}

class DiffView {
 public:
  explicit DiffView(const DiffReport& report) : report_(report), result_(report.result) {}

  std::vector<Table> tables() const {
    return {properties("Interface", result_.signature, kDiffRows),
            properties("Model", result_.properties, kDiffRows),
            nodes(),
            operators(),
            weights(),
            properties("Metadata", result_.metadata, kDiffDetails),
            summary(),
            verdict()};
  }

 private:
  // Keeps both ends, since exported names differ mostly in their last part.
  std::string brief(const std::string& text) const {
    if (report_.shows_all || text.size() <= kDiffTextBytes) return text;
    const auto boundary = [&](size_t at) {
      while (at > 0 && (static_cast<uint8_t>(text[at]) & 0xC0U) == 0x80U) --at;
      return at;
    };
    return text.substr(0, boundary(kDiffTextBytes / 3)) + "..." +
           text.substr(boundary(text.size() - (kDiffTextBytes * 2 / 3) + 3));
  }

  std::string transition(const std::string& a, const std::string& b) const {
    if (a.empty() || b.empty() || a == b) return brief(a.empty() ? b : a);
    return brief(a) + " -> " + brief(b);
  }

  std::string transition(const PropertyDiff& difference) const {
    return brief(difference.a.value_or("none")) + " -> " + brief(difference.b.value_or("none"));
  }

  template <typename Item>
  std::string place(const Item& item) const {
    const std::string& name = item.change == Change::kAdded ? item.name_b : item.name_a;
    return brief(item.where.empty() ? name : item.where + " > " + name);
  }

  template <typename Items, typename Add>
  void add_some(Table& table, const Items& items, size_t most, const Add& add) const {
    const size_t shown = report_.shows_all || items.size() <= most + 1 ? items.size() : most;
    for (size_t i = 0; i < shown; ++i) add(items[i]);
    if (shown < items.size()) {
      table.add({"", strformat("and {} more", format_count(items.size() - shown))});
    }
  }

  Table properties(const char* title, const std::vector<PropertyDiff>& list, size_t most) const {
    Table table("<<<", {title});
    add_some(table, list, most, [&](const PropertyDiff& each) {
      table.add(
          {change_cell(each.change()), brief(each.what),
           each.a && each.b ? transition(each) : brief(each.a.value_or(each.b.value_or("")))});
    });
    return table;
  }

  Table nodes() const {
    Table table("<<", {"Nodes"});
    add_some(table, result_.nodes, kDiffRows, [&](const NodeDiff& node) {
      const std::string& op = node.change == Change::kAdded ? node.op_b : node.op_a;
      table.add({change_cell(node.change), brief(op) + " " + place(node)});
      add_some(table, node.details, kDiffDetails, [&](const PropertyDiff& detail) {
        table.add({"", strformat("  {}: {}", brief(detail.what), transition(detail))});
      });
    });
    return table;
  }

  // Sums up a list of nodes that is too long to read.
  Table operators() const {
    Table table("<>>>", {"Operator", "Added", "Removed", "Changed"});
    if (result_.nodes.size() <= kDiffRows + 1) return table;
    using Counts = std::array<size_t, 3>;
    std::map<std::string, Counts> counts;
    for (const NodeDiff& node : result_.nodes) {
      ++counts[node.change == Change::kAdded ? node.op_b : node.op_a]
              [static_cast<size_t>(node.change)];
    }
    std::vector<std::pair<std::string, Counts>> rows(counts.begin(), counts.end());
    std::ranges::stable_sort(rows, std::greater(), [](const auto& row) {
      return row.second[0] + row.second[1] + row.second[2];
    });
    add_some(table, rows, kDiffRows, [&](const auto& row) {
      std::vector<Cell> cells{brief(row.first)};
      for (const size_t count : row.second) cells.emplace_back(count ? format_count(count) : "");
      table.add(std::move(cells));
    });
    return table;
  }

  Table weights() const {
    std::vector<const WeightDiff*> furthest_first;
    furthest_first.reserve(result_.weights.size());
    for (const WeightDiff& weight : result_.weights) furthest_first.push_back(&weight);
    std::ranges::stable_sort(furthest_first, std::greater(),
                             [](const WeightDiff* each) { return each->largest_difference; });
    Table table("<<<<", {"Weights"});
    add_some(table, furthest_first, kDiffRows, [&](const WeightDiff* weight) {
      std::string extent;
      if (weight->elements > 0) {
        extent = strformat("{} of {} differ", format_count(weight->differing),
                           format_count(weight->elements));
      }
      if (weight->largest_difference && weight->differing > 0) {
        extent += strformat(", by up to {:.3g}", *weight->largest_difference);
      }
      table.add({change_cell(weight->change), place(*weight),
                 transition(weight->type_a, weight->type_b), std::move(extent)});
    });
    return table;
  }

  Table summary() const {
    Table table("<<");
    table.add({"Nodes", change_counts(result_.nodes, result_.same_nodes)});
    std::string weights = change_counts(result_.weights, result_.same_weights);
    if (result_.tolerated_weights > 0) {
      weights += strformat(" ({} within the tolerance)", format_count(result_.tolerated_weights));
    }
    if (result_.largest_difference > 0) {
      weights += strformat("; the largest difference is {:.3g}", result_.largest_difference);
    }
    table.add({"Weights", std::move(weights)});
    return table;
  }

  Table verdict() const {
    std::string outcome = result_.is_same ? "are the same" : "differ";
    if (result_.is_same && !result_.metadata.empty()) outcome += ", apart from metadata";
    Table table("<");
    table.add({{strformat("{} and {} {}", quote(report_.a.path.native()),
                          quote(report_.b.path.native()), outcome),
                result_.is_same ? Tone::kGood : Tone::kBad}});
    return table;
  }

  const DiffReport& report_;
  const ModelDiff& result_;
};

// JSON has no number for it, and null says that nothing was measured.
Json distance_json(std::optional<double> distance) {
  return distance && std::isinf(*distance) ? Json("inf") : Json(distance);
}

Json property_diff_json(const PropertyDiff& each) {
  return Json::object(
      {{"change", to_string(each.change())}, {"what", each.what}, {"a", each.a}, {"b", each.b}});
}

Json node_diff_json(const NodeDiff& node) {
  const auto side = [&](Change absent, const std::string& op, const std::string& name) {
    return node.change == absent ? Json() : Json::object({{"op", op}, {"name", name}});
  };
  return Json::object({{"change", to_string(node.change)},
                       {"where", node.where},
                       {"a", side(Change::kAdded, node.op_a, node.name_a)},
                       {"b", side(Change::kRemoved, node.op_b, node.name_b)},
                       {"details", Json::array(node.details, property_diff_json)}});
}

Json weight_diff_json(const WeightDiff& weight) {
  const auto side = [&](Change absent, const std::string& name, const std::string& type) {
    return weight.change == absent ? Json() : Json::object({{"name", name}, {"type", type}});
  };
  return Json::object({{"change", to_string(weight.change)},
                       {"where", weight.where},
                       {"a", side(Change::kAdded, weight.name_a, weight.type_a)},
                       {"b", side(Change::kRemoved, weight.name_b, weight.type_b)},
                       {"elements", weight.elements},
                       {"differing", weight.differing},
                       {"largest_difference", distance_json(weight.largest_difference)},
                       {"largest_at", weight.differing > 0 ? Json(weight.largest_at) : Json()}});
}

}  // namespace

std::vector<Table> to_tables(const DiffReport& report) { return DiffView(report).tables(); }

Json to_json(const DiffReport& report) {
  const ModelDiff& result = report.result;
  return Json::object({{"a", to_json(report.a)},
                       {"b", to_json(report.b)},
                       {"same", result.is_same},
                       {"signature", Json::array(result.signature, property_diff_json)},
                       {"properties", Json::array(result.properties, property_diff_json)},
                       {"nodes", Json::array(result.nodes, node_diff_json)},
                       {"weights", Json::array(result.weights, weight_diff_json)},
                       {"metadata", Json::array(result.metadata, property_diff_json)},
                       {"same_nodes", result.same_nodes},
                       {"same_weights", result.same_weights},
                       {"tolerated_weights", result.tolerated_weights},
                       {"largest_difference", distance_json(result.largest_difference)}});
}

}  // namespace onnxkit::report
