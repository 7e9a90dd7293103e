#include "onnxkit/analysis/shapes.h"

#include <algorithm>

#include "analysis/inference/engine.h"
#include "ir/scopes.h"
#include "onnxkit/ir/traversal.h"

namespace onnxkit {

struct ShapeAnalysis::State {
  explicit State(const Model& model) : engine(model, true) {}

  InferenceEngine engine;
  std::vector<SizeCondition> conditions;
  std::vector<ShapeGap> gaps;
  size_t activation_count = 0;
  size_t resolved_count = 0;
};

ShapeAnalysis::ShapeAnalysis(const Model& model) : state_(std::make_unique<State>(model)) {
  InferenceEngine& engine = state_->engine;
  engine.run();
  engine.apply_conditions();
  for (const auto& [text, node, is_assumed] : engine.sizes().conditions()) {
    state_->conditions.push_back({text, node, is_assumed});
  }

  std::vector<ShapeGap>& gaps = state_->gaps = engine.gaps();
  for_each_node(model.graph(), [&](const Node& node) {
    for (const Value* output : node.outputs()) {
      if (is_omitted_output(*output)) continue;
      ++state_->activation_count;
      if (engine.fact(*output).is_resolved()) {
        ++state_->resolved_count;
      } else if (const auto gap = engine.gap_of(*output)) {
        ++gaps[*gap].affected;
      }
    }
  });
  std::erase_if(gaps, [](const ShapeGap& gap) { return gap.affected == 0; });
  std::ranges::stable_sort(gaps, std::greater(), &ShapeGap::affected);
}

ShapeAnalysis::ShapeAnalysis(ShapeAnalysis&&) noexcept = default;
ShapeAnalysis& ShapeAnalysis::operator=(ShapeAnalysis&&) noexcept = default;
ShapeAnalysis::~ShapeAnalysis() = default;

const Fact& ShapeAnalysis::operator[](const Value& value) const noexcept {
  return state_->engine.fact(value);
}

const std::vector<SizeCondition>& ShapeAnalysis::conditions() const noexcept {
  return state_->conditions;
}

const std::vector<ShapeConflict>& ShapeAnalysis::conflicts() const noexcept {
  return state_->engine.conflicts();
}

const std::vector<ShapeGap>& ShapeAnalysis::gaps() const noexcept { return state_->gaps; }

const std::vector<std::string>& ShapeAnalysis::fresh_names() const noexcept {
  return state_->engine.sizes().fresh_names();
}

size_t ShapeAnalysis::activation_count() const noexcept { return state_->activation_count; }

size_t ShapeAnalysis::resolved_count() const noexcept { return state_->resolved_count; }

}  // namespace onnxkit
