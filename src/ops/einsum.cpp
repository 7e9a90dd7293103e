#include "ops/einsum.h"

#include <algorithm>
#include <map>

#include "onnxkit/ops/call.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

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

}  // namespace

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

std::vector<int64_t> einsum_labels(std::string_view term, size_t rank) {
  std::vector<int64_t> labels;
  for (const char letter : term) {
    if (letter != kEllipsisLabel) {
      labels.push_back(letter);
      continue;
    }
    for (int64_t i = std::ssize(term) - 1 - static_cast<int64_t>(rank); i < 0; ++i) {
      labels.push_back(i);
    }
  }
  if (labels.size() != rank) throw ShapeError("its equation does not fit its shapes");
  return labels;
}

}  // namespace onnxkit
