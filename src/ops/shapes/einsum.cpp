#include <algorithm>
#include <map>
#include <string>

#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

/// Stands for "..." in a parsed term.
constexpr char kEllipsisLabel = '.';

/// A character for each label.
std::string parse_einsum_term(std::string_view text) {
  std::string term;
  for (size_t i = 0; i < text.size(); ++i) {
    const char label = text[i];
    if (text.substr(i, 3) == "..." && term.find(kEllipsisLabel) == std::string::npos) {
      i += 2;
    } else if (!(label >= 'a' && label <= 'z') && !(label >= 'A' && label <= 'Z')) {
      throw ShapeError(
          strformat("the term {} may hold only letters and one ellipsis", quote(text)));
    }
    term += label;
  }
  return term;
}

struct EinsumEquation {
  std::vector<std::string> inputs;
  std::string output;
};

EinsumEquation parse_einsum(std::string text) {
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string_view left = std::string_view(text).substr(0, arrow);
  EinsumEquation equation;
  std::map<char, size_t> uses;
  for (size_t start = 0; start <= left.size();) {
    const size_t end = std::min(left.find(',', start), left.size());
    equation.inputs.push_back(parse_einsum_term(left.substr(start, end - start)));
    for (const char label : equation.inputs.back()) ++uses[label];
    start = end + 1;
  }
  if (arrow == std::string::npos) {
    // The ellipsis sorts before the letters, which is where it belongs.
    for (const auto& [label, count] : uses) {
      if (count == 1 || label == kEllipsisLabel) equation.output += label;
    }
    return equation;
  }
  equation.output = parse_einsum_term(std::string_view(text).substr(arrow + 2));
  for (const char label : equation.output) {
    if (label != kEllipsisLabel && uses.erase(label) == 0) {
      throw ShapeError(strformat("the output's label '{}' is repeated or is in no input", label));
    }
  }
  return equation;
}

/// The dimensions that each label stands for: one, except for the ellipsis.
using LabelSizes = std::map<char, Dims>;

LabelSizes einsum_operand(ShapeContext& context, size_t index, const std::string& term) {
  const bool has_ellipsis = term.find(kEllipsisLabel) != std::string::npos;
  const size_t letters = term.size() - has_ellipsis;
  const Dims* known = ranked_shape(context, index, letters, has_ellipsis ? SIZE_MAX : letters);
  const Dims shape = known ? *known : Dims(letters);
  LabelSizes sizes;
  auto next = shape.begin();
  for (const char label : term) {
    const size_t count = label == kEllipsisLabel ? shape.size() - letters : 1;
    const auto [entry, is_new] = sizes.try_emplace(label, next, next + count);
    if (!is_new) {
      entry->second[0] = context.require_equal(entry->second[0], *next, "the sides of a diagonal");
    }
    next += count;
  }
  return sizes;
}

void einsum_rule(ShapeContext& context) {
  const EinsumEquation equation = parse_einsum(std::string(context.string_attr("equation")));
  if (equation.inputs.size() != context.input_count()) {
    throw ShapeError(strformat("the equation has {} operands, but the node has {}",
                               equation.inputs.size(), context.input_count()));
  }
  LabelSizes sizes;
  bool knows_ellipsis = true;
  for (size_t i = 0; i < equation.inputs.size(); ++i) {
    for (const auto& [label, dims] : einsum_operand(context, i, equation.inputs[i])) {
      if (label == kEllipsisLabel && !context.shape(i)) knows_ellipsis = false;
      // Between operands even a letter is broadcast, in numpy and in ONNX Runtime.
      sizes[label] = context.broadcast(sizes[label], dims);
    }
  }
  Dims shape;
  for (const char label : equation.output) {
    if (label == kEllipsisLabel && !knows_ellipsis) return;
    shape.insert(shape.end(), sizes[label].begin(), sizes[label].end());
  }
  context.output().shape = std::move(shape);
}

}  // namespace

void add_einsum_rules(ShapeRuleTable& table) { table.add({"Einsum"}, einsum_rule); }

}  // namespace onnxkit
