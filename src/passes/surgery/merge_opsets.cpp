#include <algorithm>

#include "analysis/call_graph.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/ops/schema.h"
#include "onnxkit/support/error.h"
#include "passes/surgery/merge_steps.h"
#include "support/strings.h"

namespace onnxkit::surgery {
namespace {

// Where a version of one of these has the signature of an earlier one, it only accepts more. That
// is not so for all operators: OneHot 11 gives negative indices another meaning.
constexpr std::string_view kOnlyWidened =
    " Abs Add Ceil Clip Concat Constant ConstantOfShape Cos Div Elu Equal Erf Exp Expand Flatten"
    " Floor Gather Gemm GlobalAveragePool Greater HardSigmoid HardSwish Identity If LeakyRelu"
    " Less Log MatMul Max Min Mul Neg Pow Reciprocal Relu Reshape Shape Sigmoid Sin Size Slice"
    " Softplus Sqrt Squeeze Sub Sum Tanh Tile Transpose Unsqueeze Where ";

bool only_widens(const Schema& from, const Schema& to) {
  // Conv 11 settled how automatic padding is split.
  const bool is_settled_conv = from.op.is("Conv") && from.since_version >= 11;
  const bool is_listed =
      from.op.is(from.op.type()) &&
      kOnlyWidened.find(strformat(" {} ", from.op.type())) != std::string_view::npos;
  if (!is_settled_conv && !is_listed) return false;

  const auto same_parameter = [](const Parameter& a, const Parameter& b) {
    return a.type == b.type && a.arity == b.arity;
  };
  const auto same_attr = [](const AttrSpec& a, const AttrSpec& b) {
    return a.name == b.name && a.type == b.type && a.is_required == b.is_required &&
           a.default_value == b.default_value;
  };
  const auto is_still_allowed = [&](const TypeConstraint& constraint) {
    const TypeConstraint* wider = to.find_constraint(constraint.name);
    return wider && std::ranges::all_of(constraint.allowed, [&](const std::string& type) {
             return std::ranges::count(wider->allowed, type) > 0;
           });
  };
  return from.since_version < to.since_version && !to.is_deprecated &&
         std::ranges::equal(from.inputs, to.inputs, same_parameter) &&
         std::ranges::equal(from.outputs, to.outputs, same_parameter) &&
         std::ranges::equal(from.attrs, to.attrs, same_attr) &&
         std::ranges::all_of(from.constraints, is_still_allowed);
}

// Why the model cannot import that version of the domain; empty if it can.
std::string obstacle(const Model& model, std::string_view domain, int64_t target) {
  const FunctionIndex functions(model);
  std::string cause;
  for_each_root_graph(model, [&](const Graph& root) {
    const int64_t own =
        root.opset_version(domain).value_or(model.graph().opset_version(domain).value_or(target));
    if (own == target) return;
    HashSet<OpId> seen;
    for_each_node(root, [&](const Node& node) {
      const OpId op = node.op();
      if (!cause.empty() || canonical_domain(op.domain()) != domain || !seen.insert(op).second)
        return;
      const Schema* from = find_schema(op, own);
      const Schema* to = find_schema(op, target);
      if (!from && !to && functions.find(op)) return;
      if (from && to && (from == to || only_widens(*from, *to))) return;
      cause = strformat("{} {} in version {}", describe(node),
                        from ? "is not the same" : "is not known to be the same", target);
    });
  });
  return cause;
}

int64_t common_version(const Model& first, const Model& second, std::string_view domain) {
  const int64_t a = *first.graph().opset_version(domain);
  const int64_t b = *second.graph().opset_version(domain);
  const std::string cause = obstacle(a < b ? first : second, domain, std::max(a, b));
  if (cause.empty()) return std::max(a, b);
  if (obstacle(a < b ? second : first, domain, std::min(a, b)).empty()) return std::min(a, b);
  throw ArgumentError(strformat(
      "the first model imports version {} of opset {} and the second version {}, and in the {} "
      "model {}; convert one of them to the other's version",
      a, quote(domain.empty() ? "ai.onnx" : domain), b, a < b ? "first" : "second", cause));
}

void move_to_version(const Model& model, std::string_view domain, int64_t version) {
  if (model.graph().opset_version(domain) == version) return;
  for_each_root_graph(model, [&](Graph& root) {
    for (OpsetImport& entry : root.opset_imports()) {
      if (canonical_domain(entry.domain) == domain) entry.version = version;
    }
  });
}

}  // namespace

void unify_opsets(Model& first, Model& second) {
  for (const OpsetImport& entry : second.graph().opset_imports()) {
    const std::string_view domain = canonical_domain(entry.domain);
    const std::optional<int64_t> known = first.graph().opset_version(domain);
    if (!known) {
      first.graph().opset_imports().push_back(entry);
    } else if (known != second.graph().opset_version(domain)) {
      const int64_t version = common_version(first, second, domain);
      move_to_version(first, domain, version);
      move_to_version(second, domain, version);
    }
  }
}

}  // namespace onnxkit::surgery
