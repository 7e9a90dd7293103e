#include "report/shape_report.h"

#include <algorithm>
#include <functional>

#include "onnxkit/ir/traversal.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

// What fits on a screen, unless all is asked for.
constexpr size_t kMaxListedValues = 40;
constexpr size_t kMaxListedFindings = 10;

std::vector<const Value*> fed_inputs(const Graph& graph) {
  std::vector<const Value*> inputs;
  for (const Value* input : graph.inputs()) {
    if (!input->is_initializer()) inputs.push_back(input);
  }
  return inputs;
}

// The outputs of each node, and then the inputs of its subgraphs.
std::vector<const Value*> inner_values(const Graph& graph) {
  std::vector<const Value*> values;
  for_each_node(graph, [&](const Node& node) {
    for (const Value* value : node.outputs()) {
      if (!value->name().empty()) values.push_back(value);
    }
    for (const Attr* attr : node.attrs()) {
      for (const Graph* inner : attr->graphs()) {
        values.insert(values.end(), inner->inputs().begin(), inner->inputs().end());
      }
    }
  });
  return values;
}

Cell fact_cell(const Fact& fact) {
  return {to_string(fact), fact.is_resolved() ? Tone::kPlain : Tone::kNotice};
}

template <typename Values>
Table fact_table(const char* heading, const Values& values, const ShapeAnalysis& analysis) {
  Table table("<<", {heading, "Type"});
  for (const Value* value : values) table.add({value->name(), fact_cell(analysis[*value])});
  return table;
}

bool lists_values(const ShapeReport& report) {
  return report.lists_all ||
         (!report.output && report.analysis.activation_count() <= kMaxListedValues);
}

Table value_table(const ShapeReport& report) {
  Table table("<<<", {"Value", "From", "Type"});
  if (!lists_values(report)) return table;
  for (const Value* value : inner_values(report.model.graph())) {
    table.add({value->name(),
               value->producer() ? to_string(value->producer()->op()) : "subgraph input",
               fact_cell(report.analysis[*value])});
  }
  return table;
}

template <typename Finding, typename ToRow>
Table finding_table(Table table, const std::vector<Finding>& findings, bool lists_all, ToRow row) {
  const size_t count = lists_all ? findings.size() : std::min(findings.size(), kMaxListedFindings);
  for (size_t i = 0; i < count; ++i) table.add(row(findings[i]));
  if (count < findings.size()) {
    table.add({strformat("and {} more; see --all", format_count(findings.size() - count))});
  }
  return table;
}

std::vector<Cell> condition_row(const SizeCondition& condition) {
  return {condition.text, condition.is_assumed ? Cell("assumed", Tone::kNotice) : Cell("required"),
          condition.node ? describe(*condition.node) : ""};
}

std::vector<Cell> gap_row(const ShapeGap& gap) {
  std::string cause = gap.node ? describe(*gap.node) : "";
  if (!gap.node && gap.value) cause = "input " + quote(gap.value->name());
  return {{std::move(cause), Tone::kNotice}, format_count(gap.affected), gap.reason};
}

std::vector<Cell> conflict_row(const ShapeConflict& conflict) {
  std::string where;
  for (const Node* call : conflict.calls) where += describe(*call) + " > ";
  return {{where + describe(*conflict.node), Tone::kBad}, conflict.message};
}

Table shape_summary_table(const ShapeReport& report) {
  const ShapeAnalysis& analysis = report.analysis;
  const size_t all = analysis.activation_count();
  const size_t resolved = analysis.resolved_count();
  // Rounded down, so that 100% means all.
  const size_t permille = all == 0 ? 1000 : resolved * 1000 / all;
  Table table("<<");
  table.add(
      {{"Resolved", Tone::kHeading},
       {strformat("{} of {} activations ({}.{}%){}", format_count(resolved), format_count(all),
                  permille / 10, permille % 10, lists_values(report) ? "" : "; --all lists them"),
        resolved == all ? Tone::kGood : Tone::kNotice}});

  const std::vector<std::string>& fresh = analysis.fresh_names();
  const size_t count = report.lists_all ? fresh.size() : std::min(fresh.size(), kMaxListedFindings);
  std::string names;
  for (size_t i = 0; i < count; ++i) names += (i == 0 ? "" : ", ") + fresh[i];
  if (count < fresh.size()) names += strformat(" and {} more", format_count(fresh.size() - count));
  if (count > 0) table.add({{"Set by the data", Tone::kHeading}, std::move(names)});

  if (report.output) {
    table.add(
        {{"Wrote", Tone::kHeading},
         strformat("{} ({} {} changed)", report.output->path.native(), format_count(report.changes),
                   report.changes == 1 ? "declaration" : "declarations")});
  }
  return table;
}

Json fact_json(const Value& value, const Fact& fact) {
  const bool has_elements = fact.values && fact.denominator == 1;
  return Json::object(
      {{"name", value.name()},
       {"type", to_string(fact)},
       {"dtype", fact.dtype == DataType::kUndefined ? Json() : to_string(fact.dtype)},
       {"shape", fact.shape ? Json::array(*fact.shape, size_json) : Json()},
       {"elements", has_elements ? Json::array(*fact.values, size_json) : Json()},
       {"resolved", fact.is_resolved()},
       {"op_type", value.producer() ? Json(value.producer()->op().type()) : Json()},
       {"graph", value.graph() ? Json(value.graph()->name()) : Json()}});
}

Json condition_json(const SizeCondition& condition) {
  return Json::object({{"text", condition.text},
                       {"assumed", condition.is_assumed},
                       {"node", node_json(condition.node)}});
}

Json gap_json(const ShapeGap& gap) {
  return Json::object({{"value", gap.value ? Json(gap.value->name()) : Json()},
                       {"node", node_json(gap.node)},
                       {"reason", gap.reason},
                       {"affected", gap.affected}});
}

Json conflict_json(const ShapeConflict& conflict) {
  return Json::object({{"node", node_json(conflict.node)},
                       {"calls", Json::array(conflict.calls, node_json)},
                       {"message", conflict.message}});
}

}  // namespace

Json size_json(const Expr& size) {
  if (size.is_number()) return *size.number();
  return size.is_resolved() ? Json(to_string(size)) : Json();
}

Json node_json(const Node* node) {
  if (!node) return {};
  return Json::object({{"name", node->name()},
                       {"domain", node->op().domain()},
                       {"op_type", node->op().type()},
                       {"output", node->output() ? Json(node->output()->name()) : Json()}});
}

// What matters most comes last, where it is still on the screen.
std::vector<Table> to_tables(const ShapeReport& report) {
  const ShapeAnalysis& analysis = report.analysis;
  const Graph& graph = report.model.graph();
  return {fact_table("Input", fed_inputs(graph), analysis),
          value_table(report),
          fact_table("Output", graph.outputs(), analysis),
          finding_table(Table("<<<", {"Condition", "Kind", "First needed by"}),
                        analysis.conditions(), report.lists_all, condition_row),
          finding_table(Table("<><", {"Unknown because of", "Affected", "Reason"}), analysis.gaps(),
                        report.lists_all, gap_row),
          finding_table(Table("<<", {"Cannot run", "Reason"}), analysis.conflicts(),
                        report.lists_all, conflict_row),
          shape_summary_table(report)};
}

Json to_json(const ShapeReport& report) {
  const ShapeAnalysis& analysis = report.analysis;
  const Graph& graph = report.model.graph();
  const auto describe_value = [&](const Value* value) {
    return fact_json(*value, analysis[*value]);
  };
  return Json::object({{"input", to_json(report.input)},
                       {"output", report.output ? to_json(*report.output) : Json()},
                       {"changes", report.changes},
                       {"seconds", report.seconds},
                       {"activations", analysis.activation_count()},
                       {"resolved", analysis.resolved_count()},
                       {"conditions", Json::array(analysis.conditions(), condition_json)},
                       {"gaps", Json::array(analysis.gaps(), gap_json)},
                       {"conflicts", Json::array(analysis.conflicts(), conflict_json)},
                       {"fresh_names", Json::array(analysis.fresh_names(), std::identity())},
                       {"inputs", Json::array(fed_inputs(graph), describe_value)},
                       {"outputs", Json::array(graph.outputs(), describe_value)},
                       {"values", Json::array(inner_values(graph), describe_value)}});
}

}  // namespace onnxkit::report
