#include <algorithm>
#include <functional>

#include "report/html/cards.h"
#include "report/html/numbers.h"
#include "report/html/pages.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report::html {
namespace {

Html change_word(Change change) {
  Tone tone = Tone::kNotice;
  if (change == Change::kAdded) tone = Tone::kGood;
  if (change == Change::kRemoved) tone = Tone::kBad;
  return markup("<b class='word'>{}</b>", toned(tone, to_string(change)));
}

// "a → b", or the one text if the sides agree or one lacks it.
Html either_side(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty() || a == b) return a.empty() ? b : a;
  return markup("{} → {}", a, b);
}

template <typename Item>
Html located_name(const Item& item) {
  Html name = either_side(item.name_a, item.name_b);
  if (!item.where.empty()) name += markup(" <span class='note'>in {}</span>", item.where);
  return name;
}

Html property_listing(const std::vector<PropertyDiff>& properties) {
  const auto row_of = [](const PropertyDiff& each) -> Row {
    return {change_word(each.change()), each.what, each.a.value_or(""), each.b.value_or("")};
  };
  return Listing("<<<<", {"Change", "What", "A", "B"}).add_each(properties, row_of).render();
}

Html details_of(const NodeDiff& node) {
  constexpr size_t kMostDetails = 4;
  Html lines;
  for (size_t i = 0; i < std::min(node.details.size(), kMostDetails); ++i) {
    const PropertyDiff& each = node.details[i];
    lines += markup("<span class='label'>{}:</span> {} → {}<br>", each.what,
                    each.a.value_or("none"), each.b.value_or("none"));
  }
  if (node.details.size() > kMostDetails) {
    lines += strformat("and {} more", node.details.size() - kMostDetails);
  }
  return lines;
}

// Each kind of change has its own list, so that many of one do not hide the others.
Html node_listing(const std::vector<NodeDiff>& nodes, Change change) {
  std::vector<const NodeDiff*> chosen;
  for (const NodeDiff& node : nodes) {
    if (node.change == change) chosen.push_back(&node);
  }
  const auto row_of = [](const NodeDiff* node) -> Row {
    return {either_side(node->op_a, node->op_b), located_name(*node), details_of(*node)};
  };
  return Listing(change == Change::kChanged ? "<<<" : "<<", {"Operator", "Node", "How"})
      .add_each(chosen, row_of)
      .render();
}

Html weight_listing(const std::vector<WeightDiff>& weights) {
  std::vector<const WeightDiff*> sorted;
  sorted.reserve(weights.size());
  for (const WeightDiff& weight : weights) sorted.push_back(&weight);
  std::ranges::stable_sort(sorted, std::greater(), [](const WeightDiff* weight) {
    return std::pair(weight->largest_difference, weight->change);
  });
  const auto row_of = [](const WeightDiff* weight) -> Row {
    Row row{change_word(weight->change),
            markup("{} <span class='note'>{}</span>", located_name(*weight),
                   either_side(weight->type_a, weight->type_b))};
    if (weight->elements == 0) return row;
    row.push_back(bar(weight->differing, weight->elements));
    row.emplace_back(share_of(weight->differing, weight->elements));
    if (const auto largest = weight->largest_difference) {
      row.emplace_back(strformat("{:.3g}", *largest));
    }
    return row;
  };
  return Listing("<<=>>", {"Change", "Weight", "", "Elements that differ", "Largest difference"})
      .add_each(sorted, row_of)
      .render();
}

template <typename Item>
void add_difference_count(Page& page, const char* label, const std::vector<Item>& items,
                          size_t same) {
  const auto count = [&](Change change) {
    return format_count(static_cast<uint64_t>(std::ranges::count(items, change, &Item::change)));
  };
  page.add_figure(label, format_count(items.size()),
                  markup("{} added, {} removed, {} changed; {} the same", count(Change::kAdded),
                         count(Change::kRemoved), count(Change::kChanged), format_count(same)));
}

void add_diff_verdict(Page& page, const ModelDiff& result) {
  Html detail = result.signature.empty() ? "The inputs and outputs are declared alike."
                                         : "The inputs or outputs differ.";
  if (result.tolerated_weights > 0) {
    detail += " Weights that are the same only within the tolerance: " +
              format_count(result.tolerated_weights) + '.';
  }
  if (!result.metadata.empty()) detail += " The metadata differs.";
  page.add_verdict(result.is_same ? Tone::kGood : Tone::kNotice,
                   result.is_same ? "The models are the same" : "The models differ", detail);
}

}  // namespace

std::string to_page(const DiffReport& report, const Profile& a, const Profile& b) {
  const ModelDiff& result = report.result;
  Page page("diff", markup("{} (A) → {} (B)", report.a.path.native(), report.b.path.native()));
  add_diff_verdict(page, result);
  add_difference_count(page, "Nodes that differ", result.nodes, result.same_nodes);
  add_difference_count(page, "Weights that differ", result.weights, result.same_weights);
  page.add_figure("Largest difference", strformat("{:.3g}", result.largest_difference),
                  "in the weights that could be compared");
  page.add_change("Nodes in B", a.statistics.node_count, b.statistics.node_count, format_count);
  page.add_change("Weights in B", a.statistics.parameters.bytes, b.statistics.parameters.bytes,
                  format_bytes);

  page.add_wide_card("Interface", property_listing(result.signature));
  page.add_wide_card("Opsets and properties", property_listing(result.properties));
  page.add_wide_card("Nodes changed", node_listing(result.nodes, Change::kChanged));
  page.add_wide_card("Nodes removed", node_listing(result.nodes, Change::kRemoved), "Only in A.");
  page.add_wide_card("Nodes added", node_listing(result.nodes, Change::kAdded), "Only in B.");
  page.add_wide_card("Weights that differ", weight_listing(result.weights),
                     "The largest difference comes first.");
  page.add_wide_card("Metadata", property_listing(result.metadata));
  add_operator_changes(page, a.statistics, b.statistics, "A", "B");
  add_bytes_and_arithmetic(page, b, "of B");
  return page.render();
}

}  // namespace onnxkit::report::html
