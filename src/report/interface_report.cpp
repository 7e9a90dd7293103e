#include "report/interface_report.h"

#include "runtime/model_parts.h"

namespace onnxkit::report {
namespace {

bool has_default(const Value& value) noexcept {
  return value.is_graph_input() && value.is_initializer();
}

Table interface_table(const char* heading, std::span<Value* const> values) {
  Table table("<<<", {heading, "Type"});
  for (const Value* value : values) {
    table.add({value->name(), to_string(value->type(), value->shape()),
               has_default(*value) ? "has a default" : ""});
  }
  return table;
}

Json dim_json(const Dim& dim) {
  if (dim.is_unknown()) return {};
  return dim.is_static() ? Json(dim.number()) : Json(dim.name());
}

Json value_json(const Value* value) {
  const Shape* shape = value->shape();
  return Json::object(
      {{"name", value->name()},
       {"type", to_string(value->type(), shape)},
       {"dtype", value->dtype() == DataType::kUndefined ? Json() : to_string(value->dtype())},
       {"shape", shape ? Json::array(shape->dims(), dim_json) : Json()},
       {"has_default", has_default(*value)}});
}

}  // namespace

Table input_table(const Model& model) {
  return interface_table("Input", runtime::feedable_inputs(model));
}

Table output_table(const Model& model) {
  return interface_table("Output", model.graph().outputs());
}

Json interface_json(const Model& model) {
  return Json::object({{"name", model.graph().name()},
                       {"inputs", Json::array(runtime::feedable_inputs(model), value_json)},
                       {"outputs", Json::array(model.graph().outputs(), value_json)}});
}

}  // namespace onnxkit::report
