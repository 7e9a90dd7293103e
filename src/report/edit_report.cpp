#include "report/edit_report.h"

#include <algorithm>
#include <functional>

#include "support/strings.h"

namespace onnxkit::report {
namespace {

constexpr size_t kMaxListedRepairs = 10;

Table edit_note_table(const char* heading, const std::vector<EditNote>& notes, size_t limit,
                      Tone tone) {
  Table table("<<", {heading, ""});
  for (size_t i = 0; i < std::min(notes.size(), limit); ++i) {
    table.add({{notes[i].node, tone}, notes[i].message});
  }
  if (notes.size() > limit) table.add({strformat("and {} more; see --json", notes.size() - limit)});
  return table;
}

Table edited_interface_table(const char* heading, std::span<Value* const> values) {
  Table table("<<", {heading, "Type"});
  for (const Value* value : values) {
    if (value->is_initializer() && !value->is_graph_output()) continue;
    table.add({value->name(), to_string(value->type(), value->shape())});
  }
  return table;
}

Json edit_note_json(const EditNote& note) {
  return Json::object({{"node", note.node}, {"message", note.message}});
}

Json edited_value_json(const Value* value) {
  return Json::object(
      {{"name", value->name()}, {"type", to_string(value->type(), value->shape())}});
}

}  // namespace

std::vector<Table> to_tables(const EditReport& report) {
  const Table faults =
      edit_note_table("Not repaired", report.result.unrepaired, SIZE_MAX, Tone::kBad);
  if (!report.output) return {faults};
  Table summary("<<");
  summary.add({{"Wrote", Tone::kHeading}, report.output->path.native()});
  return {edit_note_table("Repaired", report.result.repaired, kMaxListedRepairs, Tone::kPlain),
          faults, edited_interface_table("Input", report.model.graph().inputs()),
          edited_interface_table("Output", report.model.graph().outputs()), summary};
}

Json to_json(const EditReport& report) {
  const Graph& graph = report.model.graph();
  return Json::object({{"input", to_json(report.input)},
                       {"output", report.output ? to_json(*report.output) : Json()},
                       {"repaired", Json::array(report.result.repaired, edit_note_json)},
                       {"unrepaired", Json::array(report.result.unrepaired, edit_note_json)},
                       {"warnings", Json::array(report.result.warnings, std::identity())},
                       {"inputs", Json::array(graph.inputs(), edited_value_json)},
                       {"outputs", Json::array(graph.outputs(), edited_value_json)}});
}

}  // namespace onnxkit::report
