#include "analysis/check/operators.h"

#include <algorithm>
#include <array>

#include "ir/scopes.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit::checking {
namespace {

// Early ONNX had these without a version. They have no schemas, but runtimes still take them.
bool is_experimental(OpId op) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill",
       "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh"});
  return op.in_standard_domain() && std::ranges::count(kTypes, op.type()) > 0;
}

std::string range_text(size_t least, size_t most) {
  if (least == most) return strformat("{}", least);
  if (most == SIZE_MAX) return strformat("at least {}", least);
  if (least == 0) return strformat("at most {}", most);
  return strformat("{} {} {}", least, most == least + 1 ? "or" : "to", most);
}

}  // namespace

OperatorCheck::OperatorCheck(Reporter& reporter)
    : reporter_(reporter), functions_(reporter.model()) {
  enter(reporter.model().graph());
  model_versions_ = versions_;
  for (const Ref<Function>& function : reporter.model().functions) {
    enter(function->body());
    model_versions_.insert(versions_.begin(), versions_.end());
  }
}

void OperatorCheck::enter(const Graph& importer) {
  // New tables, since clearing one costs as much as it ever held.
  operators_ = HashMap<OpId, Operator>();
  versions_ = Versions();
  if (reporter_.model().ir_version < 3) versions_[""] = 1;  // Imports came with version 3.
  for (const OpsetImport& entry : importer.opset_imports()) {
    versions_[canonical_domain(entry.domain)] = entry.version;
  }
}

void OperatorCheck::check(const Node& node) {
  auto found = operators_.find(node.op());
  if (found == operators_.end()) found = operators_.emplace(node.op(), resolve(node)).first;
  const Operator& op = found->second;
  if (op.broken) {
    report(*op.broken, node, op.fault);
  } else if (op.schema) {
    check_counts(node, op);
    check_omissions(node, *op.schema);
    check_attrs(node, op);
  } else if (op.function) {
    check_counts(node, op);
  }
}

OperatorCheck::Operator OperatorCheck::resolve(const Node& node) {
  Operator op;
  const OpId id = node.op();
  const auto version = versions_.find(canonical_domain(id.domain()));
  // These three are reported elsewhere.
  if (id.type().empty() || version == versions_.end()) return op;
  const int64_t opset = version->second;
  if (opset > newest_opset(id.domain()).value_or(opset)) return op;

  op.schema = find_schema(id, opset);
  check_same_version(node, opset, op.schema);
  if (!op.schema) {
    resolve_unknown(node, opset, op);
  } else if (op.schema->is_deprecated) {
    op.broken = &rule::kDeprecatedOperator;
    op.fault = strformat("has an operator that was withdrawn in opset {}, and opset {} is imported",
                         op.schema->since_version, opset);
  } else {
    op.inputs = count_range(op.schema->inputs);
    op.outputs = count_range(op.schema->outputs);
    op.requires_attrs = std::ranges::any_of(op.schema->attrs, &AttrSpec::is_required);
  }
  return op;
}

void OperatorCheck::resolve_unknown(const Node& node, int64_t opset, Operator& op) {
  const OpId id = node.op();
  if (newest_opset(id.domain()) && !is_experimental(id)) {
    op.broken = &rule::kUnknownOperator;
    op.fault = "has an operator that ONNX does not define";
    if (all_schemas_.empty()) all_schemas_ = all_schemas();
    std::vector<std::string_view> names;
    for (const Schema* schema : all_schemas_) {
      if (schema->op == id) {
        op.fault =
            strformat("needs opset {}, but opset {} is imported", schema->since_version, opset);
        return;
      }
      if (canonical_domain(schema->op.domain()) == canonical_domain(id.domain()) &&
          (names.empty() || names.back() != schema->op.type())) {
        names.push_back(schema->op.type());
      }
    }
    if (id.overload().empty()) op.fault += suggest(id.type(), names);
  } else if (const std::optional<size_t> position = functions_.find(id)) {
    op.function = reporter_.model().functions[*position].get();
    op.inputs = {0, op.function->body().inputs().size()};
    op.outputs = {0, op.function->body().outputs().size()};
  } else if (unchecked_.insert(id).second) {
    reporter_.add(
        rule::kUncheckedOperator, node,
        strformat("{} has an operator with no schema, so no such node is checked", describe(node)));
  }
}

// A function may import another opset than the model, if that changes none of its operators.
void OperatorCheck::check_same_version(const Node& node, int64_t opset, const Schema* schema) {
  const OpId id = node.op();
  const int64_t outer = model_versions_.at(canonical_domain(id.domain()));
  if (outer == opset || outer > newest_opset(id.domain()).value_or(outer)) return;
  if (find_schema(id, outer) == schema) return;
  reporter_.add(rule::kFunctionOpset, node,
                strformat("{} is in a function that imports opset {}, but its operator is not the "
                          "same in opset {}, which the model uses",
                          describe(node), opset, outer));
}

void OperatorCheck::check_counts(const Node& node, const Operator& op) {
  const auto check_count = [&](const Rule& broken, size_t count, CountRange range,
                               std::string_view noun) {
    if (range.contains(count)) return true;
    report(broken, node,
           strformat("has {}, but must have {}", counted(count, noun),
                     range_text(range.least, range.most)));
    return false;
  };
  const size_t outputs = node.outputs().size();
  check_count(rule::kInputCount, node.inputs().size(), op.inputs, "input");
  if (!check_count(rule::kOutputCount, outputs, op.outputs, "output")) return;
  // The one operator whose optional outputs come all together or not at all.
  if (outputs != 1 && outputs != op.outputs.most && node.op().is("BatchNormalization")) {
    report(rule::kOutputCount, node,
           strformat("has {} outputs, but must have 1 or {}", outputs, op.outputs.most));
  }
}

void OperatorCheck::check_omissions(const Node& node, const Schema& schema) {
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (const Parameter* parameter = node.input(i) ? nullptr : required_input(schema, i)) {
      report(rule::kOmittedInput, node,
             strformat("omits input {} ({}), which is required", i, escape(parameter->name)));
    }
  }
  for (size_t i = 0; i < std::min(node.outputs().size(), schema.outputs.size()); ++i) {
    if (is_omitted_output(*node.output(i)) && schema.outputs[i].arity == Arity::kSingle) {
      report(
          rule::kOmittedOutput, node,
          strformat("omits output {} ({}), which is required", i, escape(schema.outputs[i].name)));
    }
  }
}

void OperatorCheck::check_attrs(const Node& node, const Operator& op) {
  const Schema& schema = *op.schema;
  for (const Attr* attr : node.attrs()) {
    const std::string_view name = attr->name();
    if (const AttrSpec* spec = schema.find_attr(name)) {
      if (attr->type() == spec->type || attr->type() == AttrType::kUndefined ||
          spec->type == AttrType::kUndefined) {
        continue;
      }
      report(rule::kAttributeType, node,
             strformat("has attribute {} of type {}, which must be of type {}", quote(name),
                       to_string(attr->type()), to_string(spec->type)));
    } else if (!name.empty() && !name.starts_with("__")) {  // Those are for a tool's own use.
      std::vector<std::string_view> names;
      names.reserve(schema.attrs.size());
      for (const AttrSpec& known : schema.attrs) names.push_back(known.name);
      Problem& problem = reporter_.add(
          rule::kUnknownAttribute, node,
          strformat("{} has attribute {}, which version {} of its operator does not take{}",
                    describe(node), quote(name), schema.since_version, suggest(name, names)));
      // The one operator that ONNX lets have others.
      if (node.op().is("LayerNormalization")) problem.severity = Severity::kWarning;
    }
  }
  if (!op.requires_attrs) return;
  for (const AttrSpec& spec : schema.attrs) {
    if (spec.is_required && !node.find_attr(spec.name)) {
      report(rule::kMissingAttribute, node,
             strformat("lacks the required attribute {}", quote(spec.name)));
    }
  }
}

void OperatorCheck::report(const Rule& broken, const Node& node, std::string_view fault) {
  reporter_.add(broken, node, strformat("{} {}", describe(node), fault));
  reporter_.mark_misfit(node);
}

std::string OperatorCheck::suggest(std::string_view name,
                                   const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestName = 100;
  if (suggestions_left_ == 0 || name.size() > kLongestName) return {};
  --suggestions_left_;
  const std::string_view nearest = nearest_name(name, candidates);
  return nearest.empty() ? std::string() : strformat("; did you mean {}?", quote(nearest));
}

}  // namespace onnxkit::checking
