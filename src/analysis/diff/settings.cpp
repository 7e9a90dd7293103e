#include "analysis/diff/settings.h"

#include <algorithm>

#include "ir/scopes.h"
#include "ops/default_attr.h"
#include "support/strings.h"

namespace onnxkit::diffing {
namespace {

// As it would be saved, and never like an integer.
std::string float_text(double value) {
  std::string text = strformat("{}", static_cast<float>(value));
  if (text == "-nan") return "nan";
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string int_text(int64_t value) { return std::to_string(value); }

std::string declared_text(const TypeAndShape& declared) {
  return "type " + type_text(declared.type.get(), declared.shape.get());
}

template <typename Items, typename Show>
std::string list_text(const Attr& attr, const Items& items, const Show& show) {
  if (items.empty()) return strformat("no {}", to_string(attr.type()));
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "[" : ",").append(show(item));
  return text + "]";
}

// Whether the name would read as a number, as an unknown size, or as several sizes.
bool is_misleading(std::string_view name) {
  return name.find_first_not_of("-0123456789?") == std::string_view::npos ||
         name.find_first_of(",\"") != std::string_view::npos;
}

std::string attr_title(std::string_view name) { return strformat("attribute {}", name); }

// The tensor is cited by its position, so that its name does not count.
std::string sharded_tensor(const Node& node, const std::string& name) {
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (node.input(i) && node.input(i)->name() == name) return strformat("input {}", i);
  }
  for (size_t i = 0; i < node.outputs().size(); ++i) {
    if (node.output(i)->name() == name) return strformat("output {}", i);
  }
  return delimited(name);
}

std::string sharding_text(const Node& node, const NodeDeviceConfiguration& configuration) {
  const auto stage = configuration.pipeline_stage;
  std::string text = stage ? strformat("stage {}", *stage) : "no stage";
  for (const ShardingSpec& spec : configuration.sharding_specs) {
    text += strformat("; {} on {}", sharded_tensor(node, spec.tensor_name),
                      dims_to_string(spec.devices));
    for (const DeviceGroup& group : spec.device_groups) {
      text += strformat(", group {} is {}", group.key, dims_to_string(group.devices));
    }
    for (const ShardedDim& dim : spec.sharded_dims) {
      text += strformat(", axis {}", dim.axis);
      for (const SimpleShardedDim& part : dim.simple_shardings) {
        text += strformat(" {} in {}", to_string(part.dim), part.num_shards);
      }
    }
  }
  return text;
}

bool is_variadic(const Parameter* parameter) {
  return parameter && parameter->arity == Arity::kVariadic;
}

std::string outputs_text(const Node& node, const Schema* schema) {
  size_t count = node.outputs().size();
  while (count > 0 && is_omitted_output(*node.output(count - 1)) &&
         !(schema && is_variadic(schema->output_at(count - 1)))) {
    --count;
  }
  std::string text = std::to_string(count);
  for (size_t i = 0; i < count; ++i) {
    if (is_omitted_output(*node.output(i))) text += strformat(", without output {}", i);
  }
  return text;
}

}  // namespace

void compare_settings(Settings a, Settings b, std::vector<PropertyDiff>& differences) {
  std::ranges::stable_sort(a, {}, &Setting::what);
  std::ranges::stable_sort(b, {}, &Setting::what);
  auto x = a.begin();
  auto y = b.begin();
  while (x != a.end() || y != b.end()) {
    if (y == b.end() || (x != a.end() && x->what < y->what)) {
      if (!x->is_default) differences.push_back({x->what, x->text, std::nullopt});
      ++x;
    } else if (x == a.end() || y->what < x->what) {
      if (!y->is_default) differences.push_back({y->what, std::nullopt, y->text});
      ++y;
    } else {
      if (x->text != y->text) differences.push_back({x->what, x->text, y->text});
      ++x;
      ++y;
    }
  }
}

std::string delimited(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string type_text(const Type* type, const Shape* shape) {
  if (!shape) return to_string(type, shape);
  std::vector<Dim> dims(shape->dims().begin(), shape->dims().end());
  for (Dim& dim : dims) {
    if (dim.is_name() && is_misleading(dim.name())) dim = Dim(delimited(dim.name()));
  }
  return to_string(type, Shape::create(std::move(dims)).get());
}

std::string type_text(const Tensor& tensor) {
  const DataType dtype = tensor.dtype();
  return strformat("{}{}{}", tensor.sparse() ? "sparse " : "",
                   is_known(dtype) ? std::string(to_string(dtype))
                                   : strformat("type{}", static_cast<int32_t>(dtype)),
                   dims_to_string(tensor.dims()));
}

std::string attr_text(const Attr& attr) {
  const std::string_view type = to_string(attr.type());
  if (attr.is_reference()) return strformat("{} @{}", type, attr.reference_target());
  if (!attr.has_value()) return strformat("{} without a value", type);
  switch (attr.type()) {
    case AttrType::kFloat:
      return float_text(attr.as_float());
    case AttrType::kInt:
      return int_text(attr.as_int());
    case AttrType::kString:
      return delimited(attr.as_string());
    case AttrType::kTypeProto:
      return declared_text(attr.as_type());
    case AttrType::kFloats:
      return list_text(attr, attr.as_floats(), float_text);
    case AttrType::kInts:
      return list_text(attr, attr.as_ints(), int_text);
    case AttrType::kStrings:
      return list_text(attr, attr.as_strings(), delimited);
    case AttrType::kTypeProtos:
      return list_text(attr, attr.as_types(), declared_text);
    default:
      return strformat("{} {}", attr.graphs().size() + attr.tensors().size(), type);
  }
}

void add_unknown_fields(const std::string& what, const std::string& fields, Settings& settings) {
  if (fields.empty()) return;
  std::string text;
  for (const char byte : fields) text += strformat("{:02x}", static_cast<uint8_t>(byte));
  settings.push_back({"unknown fields of " + what, std::move(text)});
}

OperatorDefaults::OperatorDefaults(const Model& model) : model_(model) {
  for (const Ref<Function>& function : model.functions) {
    functions_.try_emplace(function->id(), function.get());
  }
}

const Schema* OperatorDefaults::schema_of(const Node& node, const Graph& importer) const {
  if (functions_.contains(node.op())) return nullptr;
  std::optional<int64_t> opset = importer.opset_version(node.op().domain());
  if (!opset) opset = model_.graph().opset_version(node.op().domain());
  return opset ? find_schema(node.op(), *opset) : nullptr;
}

void OperatorDefaults::add_defaults(const Node& node, const Schema* schema,
                                    Settings& settings) const {
  const auto add = [&](const Ref<Attr>& attr) {
    if (attr && attr->has_value() && attr->graphs().empty() && attr->tensors().empty() &&
        !node.find_attr(attr->name())) {
      settings.push_back({attr_title(attr->name()), attr_text(*attr), true});
    }
  };
  if (const auto function = functions_.find(node.op()); function != functions_.end()) {
    for (const Ref<Attr>& attr : function->second->attrs()) add(attr);
  }
  // For these, which default is stated can say in which direction they map.
  if (!schema || schema->op.type() == "LabelEncoder" || schema->op.type() == "CategoryMapper") {
    return;
  }
  for (const AttrSpec& spec : schema->attrs) {
    if (!spec.is_required) add(default_attr(spec));
  }
}

Settings OperatorDefaults::settings_of(const Node& node, const Graph& importer) const {
  const OpId op = node.op();
  const Schema* schema = schema_of(node, importer);
  Settings settings{{"operator", std::string(op.type())}, {"outputs", outputs_text(node, schema)}};
  if (!op.in_standard_domain()) settings.push_back({"domain", std::string(op.domain())});
  if (!op.overload().empty()) settings.push_back({"overload", std::string(op.overload())});
  for (const Attr* attr : node.attrs()) {
    const std::string title = attr_title(attr->name());
    settings.push_back({title, attr_text(*attr)});
    add_unknown_fields(title, attr->unknown_fields(), settings);
  }
  add_defaults(node, schema, settings);
  for (const NodeDeviceConfiguration& each : node.device_configurations()) {
    settings.push_back({"devices " + each.configuration_id, sharding_text(node, each)});
  }
  add_unknown_fields("the node", node.unknown_fields(), settings);
  std::ranges::stable_sort(settings, {}, &Setting::what);
  return settings;
}

size_t OperatorDefaults::input_count(const Node& node, const Graph& importer) const {
  size_t count = node.inputs().size();
  for (; count > 0 && !node.input(count - 1); --count) {
    const Schema* schema = schema_of(node, importer);
    if (schema && is_variadic(schema->input_at(count - 1))) break;
  }
  return count;
}

}  // namespace onnxkit::diffing
