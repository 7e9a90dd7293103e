#include <functional>

#include "report/reports.h"
#include "report/units.h"

namespace onnxkit::report {

Json to_json(const LoadedFile& file) {
  return Json::object({{"path", file.path.native()}, {"bytes", file.bytes}});
}

Json to_json(const SavedFile& file) {
  const SaveResult& result = file.result;
  Json data;
  if (!result.data_path.empty()) {
    data = Json::object({{"path", result.data_path.native()},
                         {"files", result.data_file_count},
                         {"bytes", result.data_bytes},
                         {"tensors", result.external_tensor_count},
                         {"too_large_for_one_file", result.too_large_for_one_file}});
  }
  return Json::object({{"path", file.path.native()},
                       {"bytes", result.model_bytes},
                       {"data", data},
                       {"warnings", Json::array(result.warnings, std::identity())}});
}

std::vector<Table> to_tables(const ConvertReport& report) {
  const SaveResult& result = report.output.result;
  Table table("<<>");
  table.add({"Wrote", report.output.path.native(), format_bytes(result.model_bytes)});
  if (!result.data_path.empty()) {
    std::string name = result.data_path;
    if (const size_t count = result.data_file_count; count > 1) {
      name += " and " + std::to_string(count - 1) + " more";
    }
    table.add({"Wrote", name, format_bytes(result.data_bytes)});
  }
  return {table};
}

Json to_json(const ConvertReport& report) {
  return Json::object({{"input", to_json(report.input)}, {"output", to_json(report.output)}});
}

}  // namespace onnxkit::report
