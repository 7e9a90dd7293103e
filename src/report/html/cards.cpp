#include "report/html/cards.h"

#include <algorithm>
#include <functional>

#include "onnxkit/analysis/costs.h"
#include "report/html/numbers.h"
#include "report/units.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit::report::html {
namespace {

struct CountChange {
  OpId op;
  uint64_t before = 0;
  uint64_t after = 0;

  uint64_t distance() const noexcept { return std::max(before, after) - std::min(before, after); }
};

Html type_ranking(const ModelStatistics& statistics) {
  std::vector<Amount> types;
  types.reserve(statistics.parameters_by_type.size());
  for (const auto& [dtype, totals] : statistics.parameters_by_type) {
    types.push_back({std::string(to_string(dtype)), totals.bytes});
  }
  return ranking("Element type", "Size", types, statistics.parameters.bytes, format_bytes);
}

Html tensor_listing(const std::vector<TensorSummary>& tensors) {
  constexpr size_t kMostTensors = 200;
  const auto row_of = [&](const TensorSummary& tensor) -> Row {
    const std::string dims = tensor.dims.empty() ? "" : dims_to_string(tensor.dims);
    return {markup("{} <span class='note'>{}{}</span>", tensor.name, to_string(tensor.dtype), dims),
            bar(tensor.bytes, tensors.front().bytes), format_bytes(tensor.bytes)};
  };
  return Listing("<=>", {"Tensor", "", "Size"}, kMostTensors).add_each(tensors, row_of).render();
}

Html module_listing(std::vector<ModuleTotals> modules) {
  if (modules.size() < 2) return {};
  if (modules.size() > Listing::kMostRows) {
    std::ranges::stable_sort(modules, std::greater(), [](const ModuleTotals& each) {
      return std::pair(each.bytes, each.macs);
    });
  }
  const uint64_t most_bytes = std::ranges::max(modules, {}, &ModuleTotals::bytes).bytes;
  const uint64_t most_macs = std::ranges::max(modules, {}, &ModuleTotals::macs).macs;
  const auto row_of = [&](const ModuleTotals& each) -> Row {
    return {each.path.empty() ? toned(Tone::kHeading, "(no module)") : each.path,
            format_count(each.nodes),
            each.bytes > 0 ? format_bytes(each.bytes) : "",
            bar(each.bytes, most_bytes),
            each.macs > 0 ? format_large(each.macs) : "",
            bar(each.macs, most_macs)};
  };
  return Listing("<>>=>=", {"Module", "Nodes", "Weights", "", "MACs"})
      .add_each(modules, row_of)
      .render();
}

}  // namespace

void add_changes(Page& page, const Profile& before, const Profile& after) {
  const ModelStatistics& was = before.statistics;
  const ModelStatistics& is = after.statistics;
  page.add_change("Nodes", was.node_count, is.node_count, format_count);
  page.add_change("Initializers", was.initializer_count, is.initializer_count, format_count);
  page.add_change("Weights", was.parameters.bytes, is.parameters.bytes, format_bytes);
  // Counts that leave nodes out, or rest on different assumptions, cannot be compared.
  if (before.macs && after.macs && before.uncounted_nodes + after.uncounted_nodes == 0 &&
      before.named_sizes == after.named_sizes) {
    page.add_change("Multiply-accumulates", *before.macs, *after.macs, format_large,
                    arithmetic_caveat(after));
  }
}

std::string arithmetic_caveat(const Profile& profile) {
  constexpr size_t kLongestNames = 40;
  std::string text;
  for (const std::string& name : profile.named_sizes) text += name + " = ";
  if (text.size() > kLongestNames) text = "each named size = ";
  if (!text.empty()) text = strformat("With {}{}. ", text, kNominalSize);
  if (profile.uncounted_nodes > 0) {
    text +=
        strformat("Nodes that could not be counted: {}.", format_count(profile.uncounted_nodes));
  }
  return text;
}

void add_operator_changes(Page& page, const ModelStatistics& before, const ModelStatistics& after,
                          const Html& before_name, const Html& after_name, const Html& note) {
  HashMap<OpId, std::pair<uint64_t, uint64_t>> counts;
  for (const auto& [op, count] : before.operators) counts[op].first = count;
  for (const auto& [op, count] : after.operators) counts[op].second = count;
  std::vector<CountChange> changes;
  uint64_t largest = 0;
  for (const auto& [op, count] : counts) {
    changes.push_back({op, count.first, count.second});
    largest = std::max({largest, count.first, count.second});
  }
  if (changes.empty()) return;
  std::ranges::stable_sort(changes, std::greater(), &CountChange::distance);

  const auto row_of = [&](const CountChange& each) -> Row {
    Html change;
    if (each.distance() > 0) {
      change = markup("<b>{}{}</b>", each.after < each.before ? "−" : "+",
                      format_count(each.distance()));
    }
    return {to_string(each.op), bar_pair(each.before, each.after, largest),
            format_count(each.before), format_count(each.after), change};
  };
  Listing listing("<=>>>", {"Operator", "", before_name, after_name, "Change"});
  page.add_card("Operators",
                markup("<p class='legend'><span><i class='key before'></i>{}</span>"
                       "<span><i class='key'></i>{}</span></p>{}",
                       before_name, after_name, listing.add_each(changes, row_of).render()),
                note);
}

void add_bytes_and_arithmetic(Page& page, const Profile& profile, const Html& whose) {
  const ModelStatistics& statistics = profile.statistics;
  const auto title = [&](const char* text) { return markup("{} {}", text, whose); };
  page.add_card(
      title("Arithmetic"),
      ranking("Operator", "MACs", profile.macs_by_operator, profile.macs.value_or(0), format_large),
      "Multiply-accumulates (MACs) of one run. " + arithmetic_caveat(profile));
  page.add_card(title("Weights"),
                ranking("Used by", "Size", profile.bytes_by_operator, statistics.parameters.bytes,
                        format_bytes) += type_ranking(statistics));
  page.add_card(title("Largest tensors"), tensor_listing(statistics.largest_tensors));
  page.add_wide_card(
      title("Modules"), module_listing(profile.modules),
      "A weight counts for the first node that reads it. " + arithmetic_caveat(profile));
}

}  // namespace onnxkit::report::html
