#include <algorithm>
#include <functional>

#include "report/interface_report.h"
#include "report/quantize_report.h"
#include "report/reports.h"
#include "report/shape_report.h"
#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

// Doc strings and metadata can hold whole files. The JSON has all of them.
std::string abridge(std::string_view text) {
  constexpr size_t kLongest = 64;
  size_t end = 0;
  for (size_t count = 0; end < text.size() && count < kLongest; ++count) {
    end += std::max<size_t>(1, utf8_length(text.substr(end)));
  }
  return std::string(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

Json operator_json(const OperatorCount& entry) {
  return Json::object({{"domain", entry.op.domain()},
                       {"op_type", entry.op.type()},
                       {"overload", entry.op.overload()},
                       {"count", entry.count}});
}

Json data_type_json(const DataTypeTotals& entry) {
  return Json::object({{"dtype", to_string(entry.dtype)},
                       {"tensors", entry.totals.tensors},
                       {"parameters", entry.totals.elements},
                       {"bytes", entry.totals.bytes}});
}

Json tensor_json(const TensorSummary& tensor) {
  return Json::object({{"name", tensor.name},
                       {"dtype", to_string(tensor.dtype)},
                       {"shape", Json::array(tensor.dims, std::identity())},
                       {"bytes", tensor.bytes}});
}

Json opset_json(const OpsetImport& opset) {
  return Json::object({{"domain", canonical_domain(opset.domain)}, {"version", opset.version}});
}

Json fixed_point_json(const fixed::Description& description) {
  const auto port_json = [](const fixed::RealPort& port) {
    return Json::object(
        {{"name", port.name}, {"dtype", to_string(port.dtype)}, {"mask_limit", port.mask_limit}});
  };
  return Json::object({{"scheme", to_json(description.scheme)},
                       {"float_io", description.float_io},
                       {"inputs", Json::array(description.inputs, port_json)},
                       {"outputs", Json::array(description.outputs, port_json)}});
}

Json metadata_json(const Metadata::Entry& entry) {
  return Json::object({{"key", entry.key}, {"value", entry.value}});
}

}  // namespace

Table overview_table(const ModelReport& report) {
  const Model& model = report.model;
  const ModelStatistics& statistics = report.statistics;
  Table table("<<");
  const auto add = [&](const char* label, std::string text) {
    if (!text.empty()) table.add({{label, Tone::kHeading}, std::move(text)});
  };
  const auto add_count = [&](const char* label, size_t count) {
    if (count > 0) add(label, format_count(count));
  };

  if (!report.input.path.empty()) {
    add("File", strformat("{} ({})", report.input.path.native(), format_bytes(report.input.bytes)));
  }
  add("Graph", abridge(model.graph().name()));
  add("Description", abridge(model.doc_string().value_or("")));
  std::string producer = model.producer_name.value_or("");
  if (const auto version = model.producer_version.value_or(""); !version.empty()) {
    producer += ' ' + version;
  }
  add("Producer", abridge(producer));
  add("IR version", std::to_string(model.ir_version));
  std::string opsets;
  for (const OpsetImport& opset : model.graph().opset_imports()) {
    opsets += strformat("{}{} {}", opsets.empty() ? "" : ", ",
                        opset.domain.empty() ? "ai.onnx" : opset.domain, opset.version);
  }
  add("Opsets", opsets);
  if (const auto& fixed = report.fixed_point) {
    add("Fixed point",
        scheme_text(fixed->scheme) + (fixed->float_io ? ", float inputs and outputs" : ""));
  }
  add("Nodes", format_count(statistics.node_count));
  add_count("Subgraphs", statistics.subgraph_count);
  add_count("Functions", statistics.function_count);
  add_count("Initializers", statistics.initializer_count);
  const TensorTotals& parameters = statistics.parameters;
  add("Parameters",
      strformat("{} ({})", format_count(parameters.elements), format_bytes(parameters.bytes)));
  if (parameters.external_bytes > 0) add("External data", format_bytes(parameters.external_bytes));
  return table;
}

Table metadata_table(const Model& model) {
  Table table("<<", {"Metadata", "Value"});
  for (const Metadata::Entry& entry : model.metadata_props()) {
    table.add({abridge(entry.key), abridge(entry.value)});
  }
  return table;
}

std::vector<Table> to_tables(const ModelReport& report) {
  const ModelStatistics& statistics = report.statistics;

  Table operators("<>", {"Operator", "Nodes"});
  for (const auto& [op, count] : statistics.operators) {
    operators.add({to_string(op), format_count(count)});
  }
  Table types("<>>>", {"Element type", "Tensors", "Parameters", "Size"});
  for (const auto& [dtype, totals] : statistics.parameters_by_type) {
    types.add({to_string(dtype), format_count(totals.tensors), format_count(totals.elements),
               format_bytes(totals.bytes)});
  }
  Table largest("<<>", {"Largest tensors", "Type", "Size"});
  for (const TensorSummary& tensor : statistics.largest_tensors) {
    const std::string dims = tensor.dims.empty() ? "" : dims_to_string(tensor.dims);
    largest.add(
        {tensor.name, std::string(to_string(tensor.dtype)) + dims, format_bytes(tensor.bytes)});
  }
  std::vector<Table> tables{overview_table(report),
                            input_table(report.model),
                            output_table(report.model),
                            operators,
                            types,
                            largest,
                            metadata_table(report.model)};
  if (report.costs) {
    for (Table& table : to_tables(*report.costs)) tables.push_back(std::move(table));
  }
  return tables;
}

Json to_json(const ModelStatistics& statistics) {
  return Json::object({{"nodes", statistics.node_count},
                       {"subgraphs", statistics.subgraph_count},
                       {"functions", statistics.function_count},
                       {"initializers", statistics.initializer_count},
                       {"parameters", statistics.parameters.elements},
                       {"parameter_bytes", statistics.parameters.bytes},
                       {"external_bytes", statistics.parameters.external_bytes},
                       {"operators", Json::array(statistics.operators, operator_json)},
                       {"dtypes", Json::array(statistics.parameters_by_type, data_type_json)},
                       {"largest_tensors", Json::array(statistics.largest_tensors, tensor_json)}});
}

Json to_json(const ModelReport& report) {
  const Model& model = report.model;
  const Graph& graph = model.graph();
  return Json::object(
      {{"input", to_json(report.input)},
       {"ir_version", model.ir_version},
       {"producer_name", model.producer_name},
       {"producer_version", model.producer_version},
       {"doc_string", model.doc_string()},
       {"metadata", Json::array(model.metadata_props(), metadata_json)},
       {"opsets", Json::array(graph.opset_imports(), opset_json)},
       {"graph", interface_json(model)},
       {"fixed_point", report.fixed_point ? fixed_point_json(*report.fixed_point) : Json()},
       {"statistics", to_json(report.statistics)},
       {"costs", report.costs ? to_json(*report.costs) : Json()}});
}

}  // namespace onnxkit::report
