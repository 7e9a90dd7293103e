#include "report/precision_report.h"

#include <algorithm>
#include <functional>

#include "report/units.h"
#include "support/strings.h"

namespace onnxkit::report {
namespace {

Table out_of_range_table(std::vector<OutOfRangeTensor> tensors) {
  constexpr size_t kMostTensors = 12;
  std::ranges::stable_sort(tensors, std::greater(), [](const OutOfRangeTensor& tensor) {
    return std::pair(tensor.overflow, tensor.underflow);
  });
  Table table("<>><", {"Out of range", "Too large", "Too small", "Outcome"});
  for (size_t i = 0; i < tensors.size() && i < kMostTensors; ++i) {
    const OutOfRangeTensor& tensor = tensors[i];
    table.add({tensor.name, format_count(tensor.overflow), format_count(tensor.underflow),
               tensor.is_converted ? Cell("rounded", Tone::kNotice) : Cell("keeps its type")});
  }
  if (tensors.size() > kMostTensors) {
    table.add({strformat("and {} more, which --json lists", tensors.size() - kMostTensors)});
  }
  return table;
}

}  // namespace

std::vector<Table> to_tables(const PrecisionReport& report) {
  const PrecisionResult& result = report.result;
  Table counts("<>");
  counts.add({"Nodes converted", format_count(result.converted_nodes)});
  counts.add({"Tensors converted", format_count(result.converted_tensors)});
  counts.add({"Casts added", format_count(result.casts_added)});
  counts.add({"Casts removed", format_count(result.casts_removed)});
  Table kept("<><", {"Not converted", "Nodes", "Because it"});
  for (const KeptNodes& nodes : result.kept) {
    kept.add({nodes.op, format_count(nodes.count), nodes.reason});
  }
  std::vector<Table> tables = {counts, kept, out_of_range_table(result.out_of_range)};
  for (Table& table : to_tables(report.files)) tables.push_back(std::move(table));
  return tables;
}

Json to_json(const PrecisionReport& report) {
  const PrecisionResult& result = report.result;
  const auto kept = [](const KeptNodes& nodes) {
    return Json::object({{"op", nodes.op}, {"reason", nodes.reason}, {"count", nodes.count}});
  };
  const auto out_of_range = [](const OutOfRangeTensor& tensor) {
    return Json::object({{"name", tensor.name},
                         {"overflow", tensor.overflow},
                         {"underflow", tensor.underflow},
                         {"converted", tensor.is_converted}});
  };
  return Json::object({{"input", to_json(report.files.input)},
                       {"output", to_json(report.files.output)},
                       {"dtype", to_string(report.dtype)},
                       {"converted_nodes", result.converted_nodes},
                       {"converted_tensors", result.converted_tensors},
                       {"casts_added", result.casts_added},
                       {"casts_removed", result.casts_removed},
                       {"kept", Json::array(result.kept, kept)},
                       {"out_of_range", Json::array(result.out_of_range, out_of_range)},
                       {"warnings", Json::array(result.warnings, std::identity())}});
}

}  // namespace onnxkit::report
