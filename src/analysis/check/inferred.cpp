#include <tuple>

#include "analysis/check/operators.h"
#include "analysis/check/parts.h"
#include "analysis/check/type_constraints.h"
#include "analysis/inference/observer.h"
#include "support/strings.h"

namespace onnxkit::checking {
namespace {

bool dtypes_differ(DataType a, DataType b) {
  return a != b && a != DataType::kUndefined && b != DataType::kUndefined;
}

// Whether two types differ in a part that both of them state.
bool types_differ(const Type* a, const Type* b) {
  for (; a && b; a = a->element(), b = b->element()) {
    if (a->kind() == TypeKind::kUnknown || b->kind() == TypeKind::kUnknown) return false;
    if (a->kind() != b->kind() || dtypes_differ(a->key_type(), b->key_type()) ||
        dtypes_differ(a->dtype(), b->dtype())) {
      return true;
    }
  }
  return false;
}

bool contradicts_type(const Value& value, const Fact& fact) {
  const Type* type = value.type();
  if (!type || type->kind() == TypeKind::kUnknown || !fact.has_type()) return false;
  if (fact.container) return types_differ(type, fact.container.get());
  return type->kind() != TypeKind::kTensor || dtypes_differ(type->dtype(), fact.dtype);
}

// Only numbers can contradict: a name may stand for any size.
bool contradicts_shape(const Value& value, const Fact& fact) {
  if (!value.shape() || !fact.shape) return false;
  if (fact.container && fact.length == Expr(0)) return false;  // It holds no tensor.
  const std::span<const Dim> declared = value.shape()->dims();
  if (declared.size() != fact.shape->size()) return true;
  for (size_t i = 0; i < declared.size(); ++i) {
    const std::optional<int64_t> size = (*fact.shape)[i].number();
    if (size && declared[i].is_static() && *size != declared[i].number()) return true;
  }
  return false;
}

class InferredCheck {
 public:
  explicit InferredCheck(Reporter& reporter) : reporter_(reporter) {}

  // A fault of one kind causes those of the kinds after it, so only the first kind is reported.
  void check(const InferredNode& inferred) {
    const Node& node = inferred.call.node();
    ++visit_;
    if (reporter_.is_misfit(node)) return;
    if (const Schema* schema = inferred.call.schema(); schema && !inferred.is_function_call) {
      if (!inferred.calls.empty() && !check_arguments(inferred, *schema)) return;
      if (!check_types(inferred, *schema)) return;
    }
    if (!inferred.conflict.empty()) {
      report(rule::kShapeConflict, inferred, strformat("cannot run: {}", inferred.conflict),
             inferred.is_unreachable);
      return;
    }
    for (size_t i = 0; i < inferred.outputs.size(); ++i) {
      if (inferred.outputs[i]) check_declaration(inferred, *node.output(i), *inferred.outputs[i]);
    }
  }

 private:
  // What a node in a function gets from the call.
  bool check_arguments(const InferredNode& inferred, const Schema& schema) {
    const OpCall& call = inferred.call;
    bool fits = true;
    const auto fail = [&](const Rule& broken, std::string_view fault) {
      report(broken, inferred, fault);
      fits = false;
    };
    for (size_t i = 0; i < call.input_count(); ++i) {
      if (const Parameter* parameter = call.has_input(i) ? nullptr : required_input(schema, i)) {
        fail(rule::kOmittedInput,
             strformat("requires input {} ({}), which the call omits", i, escape(parameter->name)));
      }
    }
    for (const Attr* attr : call.node().attrs()) {
      const AttrSpec* spec = attr->is_reference() ? schema.find_attr(attr->name()) : nullptr;
      if (!spec) continue;
      const Attr* given = call.attr(attr->name());
      if (!given && spec->is_required) {
        fail(rule::kMissingAttribute,
             strformat("requires attribute {}, but the call does not give {}", quote(spec->name),
                       quote(attr->reference_target())));
      } else if (given && given->type() != spec->type && spec->type != AttrType::kUndefined) {
        fail(rule::kAttributeType,
             strformat("takes attribute {} of type {}, but the call gives {} of type {}",
                       quote(spec->name), to_string(spec->type), quote(attr->reference_target()),
                       to_string(given->type())));
      }
    }
    return fits;
  }

  bool check_types(const InferredNode& inferred, const Schema& schema) {
    TypeConstraints& constraints = constraints_.try_emplace(&schema, schema).first->second;
    const auto violations = constraints.violations(inferred);
    for (const auto& [broken, fault] : violations) report(*broken, inferred, fault);
    return violations.empty();
  }

  void check_declaration(const InferredNode& inferred, const Value& value, const Fact& fact) {
    const bool has_other_type = contradicts_type(value, fact);
    if (!has_other_type && !contradicts_shape(value, fact)) return;
    // What a function declares may have been written for one of its calls.
    const bool is_doubt = !inferred.calls.empty() || (inferred.is_unreachable && !has_other_type);
    report(has_other_type ? rule::kDeclaredType : rule::kDeclaredShape, inferred,
           strformat("gives {} for {}, which is declared as {}", escape(to_string(fact)),
                     quote(value.name()), escape(to_string(value.type(), value.shape()))),
           is_doubt);
  }

  void report(const Rule& broken, const InferredNode& inferred, std::string_view fault,
              bool is_doubt = false) {
    const Node& node = inferred.call.node();
    if (!inferred.calls.empty()) {
      // The first call to break a rule speaks for all the others.
      const auto first = first_visits_.try_emplace({&node, &broken, is_doubt}, visit_).first;
      if (first->second != visit_) return;
    }
    Problem& problem =
        reporter_.add(broken, {node, inferred.calls}, strformat("{} {}", describe(node), fault));
    if (is_doubt) problem.severity = Severity::kWarning;
  }

  Reporter& reporter_;
  HashMap<const Schema*, TypeConstraints> constraints_;
  size_t visit_ = 0;
  HashMap<std::tuple<const Node*, const Rule*, bool>, size_t> first_visits_;
};

}  // namespace

void check_inferred(Reporter& reporter) {
  InferredCheck check(reporter);
  observe_inference(reporter.model(), [&](const InferredNode& node) { check.check(node); });
}

}  // namespace onnxkit::checking
