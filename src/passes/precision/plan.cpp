#include "passes/precision/plan.h"

#include <algorithm>

#include "onnxkit/ops/schema.h"
#include "passes/precision/minimum_cut.h"
#include "passes/precision/operators.h"
#include "support/strings.h"

namespace onnxkit::precision {

Plan::Plan(const Survey& survey, Reasons kept, FitCache& fits, bool convert_io)
    : survey_(survey), fits_(fits), convert_io_(convert_io) {
  const auto is_candidate = [&](const Value* value) { return survey.is_candidate(value); };
  std::vector<const Node*> neutral;
  for (const Node* node : survey.nodes) {
    bool has_choice = std::ranges::any_of(node->outputs(), is_candidate);
    for (size_t i = 0; i < node->inputs().size(); ++i) {
      has_choice = has_choice || (is_candidate(node->input(i)) && !takes_any_type(*node, i));
    }
    if (!has_choice || (node->output() && is_decided_by_readers(*node->output()))) continue;
    const auto given = kept.find(node);
    const std::string_view reason = given == kept.end() ? obstacle(*node) : given->second;
    if (!reason.empty()) {
      kept_.try_emplace(node, reason);
    } else if (is_neutral(*node)) {
      neutral.push_back(node);
    } else {
      converted_.insert(node);
    }
  }
  settle(neutral);
  for (const Node* node : survey.nodes) {
    const Value* result = node->output();
    if (!survey.is_cast(*node) || !is_candidate(result)) continue;
    const auto given = kept.find(node);
    const bool is_held = given != kept.end() && given->second == kAskedFor;
    if (!is_held && readers_take_target(*result)) converted_.insert(node);
  }
}

bool Plan::allows_target(const Node& node, Side side, size_t index) const {
  const Schema* schema = find_schema(node.op(), survey_.tree.opset());
  if (!schema) return false;
  const Parameter* parameter =
      side == Side::kInput ? schema->input_at(index) : schema->output_at(index);
  const TypeConstraint* constraint = parameter ? schema->find_constraint(parameter->type) : nullptr;
  const std::string wanted = strformat("tensor({})", to_string(survey_.target));
  if (!constraint) return parameter && parameter->type == wanted;
  return std::ranges::find(constraint->allowed, wanted) != constraint->allowed.end();
}

bool Plan::follows(const Node& node, Side side, size_t index) const {
  if (survey_.widens()) return true;
  if (side == Side::kOutput) return index == 0 || !node.op().is("LayerNormalization");
  return !is_setting(node, index) && !(node.op().is("Dropout") && index > 0);
}

std::string_view Plan::obstacle(const Node& node) const {
  if (!survey_.tree.is_standard(node) || !find_schema(node.op(), survey_.tree.opset())) {
    return "is no standard operator";
  }
  if (node.op().is("BitCast")) return "depends on the bits";
  // Its kernels take the data and the grid in one type, whatever its schema says.
  if (node.op().is("GridSample") && !survey_.widens()) return "needs the precision";
  const bool is_control_flow = family_of(node.op()) == Family::kControlFlow;
  if (node.has_subgraphs() && !(is_control_flow && survey_.widens())) {
    return "passes values to and from subgraphs";
  }
  // Without an operand to follow, the type of a result comes from an attribute or its default.
  if (!survey_.widens() && !node.op().is("ConstantOfShape") &&
      std::ranges::none_of(node.inputs(), [&](const Value* input) {
        return input && (survey_[*input].is_container || survey_.is_candidate(input));
      })) {
    return "generates numbers";
  }
  const auto check = [&](const Value* value, Side side, size_t index) -> std::string_view {
    if (!value || is_omitted_output(*value)) return {};
    const ValueNote& note = survey_[*value];
    if (note.is_container) return is_control_flow ? "" : "uses a sequence or an optional";
    if (note.dtype == DataType::kUndefined) return "has a value of unknown type";
    if (!survey_.is_candidate(value) || !follows(node, side, index)) return {};
    if (side == Side::kOutput && survey_.tree.is_cited(*value)) return "is cited by name";
    return allows_target(node, side, index) ? "" : "lacks the type at this opset";
  };
  std::string_view reason;
  for (size_t i = 0; reason.empty() && i < node.inputs().size(); ++i) {
    reason = check(node.input(i), Side::kInput, i);
  }
  for (size_t i = 0; reason.empty() && i < node.outputs().size(); ++i) {
    reason = check(node.output(i), Side::kOutput, i);
  }
  return reason;
}

// A node with weights is not neutral: halving those is the point.
bool Plan::is_neutral(const Node& node) const {
  constexpr uint64_t kSmallTable = 256;
  const Family family = family_of(node.op());
  if (survey_.widens() || (family != Family::kLayout && family != Family::kArithmetic))
    return false;
  const uint64_t most = family == Family::kLayout && !node.op().is("Gather") ? kSmallTable : 1;
  return std::ranges::none_of(node.inputs(), [&](const Value* input) {
    return input && survey_[*input].is_constant && survey_[*input].tensor->element_count() > most;
  });
}

bool Plan::is_decided_by_readers(const Value& value) const {
  return survey_[value].is_constant || (value.producer() && survey_.is_cast(*value.producer()));
}

// Each value is a net of its definition and its readers, and costs one cast if they disagree.
void Plan::settle(const std::vector<const Node*>& neutral) {
  MinimumCut cut;
  HashMap<const Node*, size_t> vertices;
  for (const Node* node : neutral) vertices.try_emplace(node, cut.add_vertex());
  const auto fixed = [](bool is_target) {
    return is_target ? MinimumCut::kSink : MinimumCut::kSource;
  };
  const auto vertex = [&](const Node& node, Side side, size_t index) {
    if (!follows(node, side, index)) return fixed(false);
    const auto found = vertices.find(&node);
    return found == vertices.end() ? fixed(converts(node)) : found->second;
  };
  for (const Value* value : survey_.values) {
    if (survey_[*value].is_constant) continue;
    std::vector<size_t> net;
    if (value->is_graph_input() || value->is_graph_output()) {
      net.push_back(fixed(is_listed_as_target(*value)));
    }
    if (value->producer() && !is_decided_by_readers(*value)) {
      net.push_back(vertex(*value->producer(), Side::kOutput, value->index()));
    }
    for (const auto& [reader, index] : value->uses()) {
      if (!takes_any_type(*reader, index)) net.push_back(vertex(*reader, Side::kInput, index));
    }
    cut.add_net(std::move(net));
  }
  const std::vector<bool> stays = cut.solve();
  for (const auto& [node, position] : vertices) {
    if (stays[position]) {
      kept_.try_emplace(node, "saves casts");
    } else {
      converted_.insert(node);
    }
  }
}

Want Plan::wanted_by(const Node& node, size_t input) const {
  if (survey_.tree.is_standard(node) && takes_any_type(node, input) &&
      allows_target(node, Side::kInput, input)) {
    return Want::kEither;
  }
  return converts(node) && follows(node, Side::kInput, input) ? Want::kTarget : Want::kOriginal;
}

bool Plan::is_listed_as_target(const Value& value) const {
  if (const Node* holder = value.graph()->parent()) return converts(*holder);
  if (!convert_io_ || survey_.tree.is_cited(value)) return false;
  Tensor* tensor = survey_[value].tensor.get();
  return !tensor || !fits_.of(*tensor).is_extreme();
}

bool Plan::readers_take_target(const Value& value) const {
  if (survey_.tree.is_cited(value)) return false;
  if (value.is_graph_output() && !is_listed_as_target(value)) return false;
  bool is_asked_for = value.is_graph_output() || !value.has_uses() || survey_.widens();
  for (const auto& [reader, index] : value.uses()) {
    const Want want = wanted_by(*reader, index);
    if (want == Want::kOriginal) return false;
    is_asked_for = is_asked_for || want == Want::kTarget;
  }
  return is_asked_for;
}

bool Plan::is_made_as_target(const Value& value) const {
  const ValueNote& note = survey_[value];
  const Node* producer = value.producer();
  if (note.is_constant) {
    if (producer && !allows_target(*producer, Side::kOutput, 0)) return false;
    if (value.is_graph_output()) return is_listed_as_target(value);
    return readers_take_target(value) && !fits_.of(*note.tensor).is_extreme();
  }
  if (!producer) return is_listed_as_target(value);
  return converts(*producer) && follows(*producer, Side::kOutput, value.index());
}

}  // namespace onnxkit::precision
