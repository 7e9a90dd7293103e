#include "report/surgery_report.h"

#include "report/interface_report.h"
#include "report/units.h"

namespace onnxkit::report {

std::vector<Table> to_tables(const SurgeryReport& report) {
  std::vector<Table> tables{input_table(report.model), output_table(report.model)};
  Table& totals = tables.emplace_back("<>");
  totals.add({"Nodes", format_count(report.statistics.node_count)});
  totals.add({"Weights", format_bytes(report.statistics.parameters.bytes)});
  const std::vector<Table> files = to_tables(ConvertReport{report.input, report.output});
  tables.insert(tables.end(), files.begin(), files.end());
  return tables;
}

Json to_json(const SurgeryReport& report) {
  return Json::object({{"input", to_json(report.input)},
                       {"other", report.other ? to_json(*report.other) : Json()},
                       {"output", to_json(report.output)},
                       {"graph", interface_json(report.model)},
                       {"statistics", to_json(report.statistics)}});
}

}  // namespace onnxkit::report
