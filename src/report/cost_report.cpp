#include <algorithm>

#include "report/shape_report.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr size_t kMaxListedUncounted = 10;

// A sum over the stages of an image network can fill a screen. The JSON has it whole.
std::string format_cost(const Expr& cost, std::string (*format_number)(uint64_t)) {
  constexpr size_t kLongest = 200;
  if (cost.is_number()) return format_number(static_cast<uint64_t>(*cost.number()));
  if (cost.is_unknown()) return "too large or too long to state; pin sizes with --dim";
  const std::string text = to_string(cost);
  return text.size() <= kLongest ? text : "a long expression; pin sizes with --dim, or see --json";
}

Json operator_macs_json(const OperatorMacs& entry) {
  return Json::object({{"domain", entry.op.domain()},
                       {"op_type", entry.op.type()},
                       {"macs", size_json(entry.macs)}});
}

Json uncounted_json(const UncountedNodes& entry) {
  return Json::object(
      {{"node", node_json(entry.first)}, {"count", entry.count}, {"reason", entry.reason}});
}

}  // namespace

std::vector<Table> to_tables(const ModelCosts& costs) {
  Table macs(costs.macs.is_number() ? "<>" : "<<", {"Multiply-accumulates", "Count"});
  for (const OperatorMacs& entry : costs.macs_by_operator) {
    macs.add({to_string(entry.op), format_cost(entry.macs, format_count)});
  }
  if (costs.macs_by_operator.size() > 1) {
    macs.add({{"Total", Tone::kHeading}, format_cost(costs.macs, format_count)});
  }

  Table uncounted("<<", {"Not counted", "Reason"});
  for (size_t i = 0; i < std::min(costs.uncounted.size(), kMaxListedUncounted); ++i) {
    const UncountedNodes& entry = costs.uncounted[i];
    std::string nodes = describe(*entry.first);
    if (entry.count > 1) nodes += strformat(" and {} more", format_count(entry.count - 1));
    uncounted.add({{std::move(nodes), Tone::kNotice}, entry.reason});
  }
  if (costs.uncounted.size() > kMaxListedUncounted) uncounted.add({"and others; see --json"});

  Table memory("<<", {"Activations", "Bytes"});
  if (costs.peak_node) {
    memory.add({"Total", format_cost(costs.activation_bytes, format_bytes)});
    memory.add({"Peak", format_cost(costs.peak_bytes, format_bytes)});
    std::string where = describe(*costs.peak_node);
    if (!costs.activation_bytes.is_number()) {
      where += strformat(" (when each name is {})", kNominalSize);
    }
    memory.add({"Peak at", std::move(where)});
  }
  if (costs.unsized_activations > 0) {
    memory.add({"Left out",
                {strformat("{} of unknown size", format_count(costs.unsized_activations)),
                 Tone::kNotice}});
  }
  return {macs, uncounted, memory};
}

Json to_json(const ModelCosts& costs) {
  return Json::object({{"macs", size_json(costs.macs)},
                       {"operators", Json::array(costs.macs_by_operator, operator_macs_json)},
                       {"uncounted", Json::array(costs.uncounted, uncounted_json)},
                       {"activation_bytes", size_json(costs.activation_bytes)},
                       {"peak_bytes", size_json(costs.peak_bytes)},
                       {"peak_node", node_json(costs.peak_node)},
                       {"unsized_activations", costs.unsized_activations}});
}

}  // namespace onnxkit::report
