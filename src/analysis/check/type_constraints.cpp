#include "analysis/check/type_constraints.h"

#include <algorithm>

#include "ops/type_strings.h"
#include "support/strings.h"

namespace onnxkit::checking {
namespace {

uint64_t dtype_bit(DataType dtype) { return uint64_t{1} << static_cast<unsigned>(dtype); }

// "float" for "tensor(float)".
std::string short_name(std::string_view type) {
  constexpr std::string_view kPrefix = "tensor(";
  if (!type.starts_with(kPrefix)) return escape(type);
  return std::string(type.substr(kPrefix.size(), type.size() - kPrefix.size() - 1));
}

std::string list_types(const std::vector<std::string_view>& names) {
  constexpr size_t kMostListed = 12;
  const size_t listed = std::min(names.size(), kMostListed);
  std::string text;
  for (size_t i = 0; i < listed; ++i) {
    if (i > 0) text += i + 1 == names.size() ? " or " : ", ";
    text += short_name(names[i]);
  }
  if (listed < names.size()) text += strformat(" or {} more", names.size() - listed);
  return text;
}

}  // namespace

TypeConstraints::TypeConstraints(const Schema& schema) : schema_(&schema) {
  for (const TypeConstraint& constraint : schema.constraints) {
    add_set({constraint.allowed.begin(), constraint.allowed.end()});
  }
  input_sets_ = sets_of(schema.inputs);
  output_sets_ = sets_of(schema.outputs);
}

size_t TypeConstraints::add_set(std::vector<std::string_view> names) {
  TypeSet& set = sets_.emplace_back();
  for (const std::string_view name : names) {
    if (name.starts_with("tensor("))
      set.tensor_dtypes |= dtype_bit(fact_of_type_string(name).dtype);
  }
  set.names = std::move(names);
  return sets_.size() - 1;
}

std::vector<std::optional<size_t>> TypeConstraints::sets_of(
    const std::vector<Parameter>& parameters) {
  std::vector<std::optional<size_t>> sets;
  for (const Parameter& parameter : parameters) {
    if (const TypeConstraint* constraint = schema_->find_constraint(parameter.type)) {
      sets.emplace_back(constraint - schema_->constraints.data());
    } else if (!parameter.type.empty()) {
      sets.emplace_back(add_set({parameter.type}));
    } else {
      sets.emplace_back();
    }
  }
  return sets;
}

std::vector<TypeConstraints::Violation> TypeConstraints::violations(const InferredNode& inferred) {
  std::vector<Violation> found;
  for (TypeSet& set : sets_) set.bound = nullptr;
  const OpCall& call = inferred.call;
  for (size_t i = 0; i < call.input_count(); ++i) {
    if (const Parameter* parameter = schema_->input_at(i)) {
      test(*parameter, input_sets_[parameter - schema_->inputs.data()], call.input(i), "input",
           found);
    }
  }
  if (!found.empty()) return found;
  for (size_t i = 0; i < inferred.outputs.size(); ++i) {
    const Parameter* parameter = schema_->output_at(i);
    if (!parameter || !inferred.outputs[i] || !call.has_output(i)) continue;
    test(*parameter, output_sets_[parameter - schema_->outputs.data()], *inferred.outputs[i],
         "output", found);
  }
  return found;
}

void TypeConstraints::test(const Parameter& parameter, std::optional<size_t> set_index,
                           const Fact& fact, std::string_view role, std::vector<Violation>& found) {
  if (!set_index) return;
  TypeSet& set = sets_[*set_index];
  bool is_allowed = false;
  if (fact.container) {
    const std::string name = type_string(fact);
    if (name.empty()) return;
    is_allowed = std::ranges::count(set.names, name) > 0;
  } else {
    if (!is_known(fact.dtype)) return;
    is_allowed = (set.tensor_dtypes & dtype_bit(fact.dtype)) != 0;
  }

  const auto add = [&](const Rule& broken, std::string_view why) {
    std::string fault = strformat("has {} {} of type {}, {}", role, quote(parameter.name),
                                  short_name(type_string(fact)), why);
    // The values of a variadic parameter would each say the same.
    if (found.empty() || found.back().fault != fault) found.push_back({&broken, std::move(fault)});
  };
  if (!is_allowed) {
    add(rule::kUnsupportedType, "which must be " + list_types(set.names));
    return;
  }
  if (!parameter.is_homogeneous) return;
  if (!set.bound) {
    set.bound = &fact;
    set.bound_by = &parameter;
    return;
  }
  const Fact& bound = *set.bound;
  const bool is_same = fact.container && bound.container
                           ? *fact.container == *bound.container
                           : !fact.container && !bound.container && fact.dtype == bound.dtype;
  if (is_same) return;
  add(rule::kMixedTypes,
      strformat("which must be the type of {}, {}",
                set.bound_by == &parameter ? "the first of them" : quote(set.bound_by->name),
                short_name(type_string(bound))));
}

}  // namespace onnxkit::checking
