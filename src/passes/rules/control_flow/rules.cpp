#include "passes/rules/control_flow/rules.h"

#include "passes/rules/rules.h"

namespace onnxkit {

void add_control_flow_rules(std::vector<Rule>& rules) {
  // clang-format off
  rules.insert(rules.end(), {
    {"inline-if", "Replace an If whose condition is known with its branch", {"If"}, inline_if},
    {"hoist-if-outputs", "Take out of an If what both branches return", {"If"}, hoist_if_outputs},
    {"trim-if", "Remove the outputs of an If that nothing reads", {"If"}, trim_if},
    {"trim-loop", "Remove what a Loop carries or collects in vain", {"Loop"}, trim_loop},
    {"unroll-loop", "Unroll a Loop where that leaves fewer nodes", {"Loop"}, unroll_loop},
    {"unroll-scan", "Unroll a Scan where that leaves fewer nodes", {"Scan"}, unroll_scan},
    {"unroll-sequence-map", "Unroll a SequenceMap where that leaves fewer nodes", {"SequenceMap"}, unroll_sequence_map},
    {"merge-sequence-edits", "Build a sequence of known tensors with one node", {"SequenceInsert", "SequenceErase"}, merge_sequence_edits},
    {"read-sequence-item", "Read a tensor without the sequence that holds it", {"SequenceAt"}, read_sequence_item},
    {"concat-sequence-items", "Concatenate tensors without the sequence that holds them", {"ConcatFromSequence"}, concat_sequence_items},
    {"split-to-tensors", "Turn a SplitToSequence of known length into a Split", {"SplitToSequence"}, split_to_tensors},
    {"unwrap-optional", "Read the content of an optional directly", {"OptionalGetElement"}, unwrap_optional},
  });
  // clang-format on
}

}  // namespace onnxkit
