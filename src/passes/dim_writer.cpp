#include "passes/dim_writer.h"

#include <algorithm>

namespace onnxkit {

DimWriter::DimWriter(const Graph& main_graph) {
  for (const Value* input : main_graph.inputs()) {
    if (!input->shape()) continue;
    for (const Dim& dim : input->shape()->dims()) {
      if (dim.is_name()) input_names_.emplace(dim.name());
    }
  }
}

DimWriter::DimWriter(const Graph& main_graph, const ShapeAnalysis& analysis)
    : DimWriter(main_graph) {
  made_up_names_.insert(analysis.fresh_names().begin(), analysis.fresh_names().end());
}

bool DimWriter::has_made_up_name(const Expr& size) const {
  return !made_up_names_.empty() &&
         std::ranges::any_of(size.symbols(), [&](const std::string& name) {
           return made_up_names_.contains(name);
         });
}

Dim DimWriter::operator()(const Expr& size) {
  if (const auto number = size.number()) return *number >= 0 ? Dim(*number) : Dim();
  if (!size.is_resolved()) return {};
  if (!size.name().empty()) return size.name();

  const auto [entry, is_new] = written_.try_emplace(size);
  if (is_new) {
    // An input may call a size "past + 1" that is not past + 1, and equal names mean equal sizes.
    const std::string text = to_string(size);
    if (text.find('`') == std::string::npos && !input_names_.contains(text)) {
      entry->second = Dim(text);
    }
  }
  return entry->second;
}

}  // namespace onnxkit
