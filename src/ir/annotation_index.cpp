#include "ir/annotation_index.h"

#include <utility>

namespace onnxkit {
namespace {

std::string* cited_name(QuantizationAnnotation& annotation, size_t parameter) {
  Metadata& parameters = annotation.parameter_tensor_names;
  if (parameter == 0) return &annotation.tensor_name;
  if (parameter > parameters.size()) return nullptr;
  return &parameters.begin()[static_cast<std::ptrdiff_t>(parameter - 1)].value;
}

}  // namespace

AnnotationIndex::AnnotationIndex(const std::vector<QuantizationAnnotation>& annotations) {
  for (size_t i = 0; i < annotations.size(); ++i) {
    size_t parameter = 0;
    citations_[annotations[i].tensor_name].push_back({i, parameter});
    for (const Metadata::Entry& entry : annotations[i].parameter_tensor_names) {
      citations_[entry.value].push_back({i, ++parameter});
    }
  }
}

void AnnotationIndex::rename(std::vector<QuantizationAnnotation>& annotations,
                             std::string_view from, std::string_view to) {
  const auto found = citations_.find(std::string(from));
  if (found == citations_.end()) return;
  const std::vector<Citation> moved = std::move(found->second);
  citations_.erase(found);
  std::vector<Citation>& kept = citations_[std::string(to)];
  for (const Citation& citation : moved) {
    if (citation.annotation >= annotations.size()) continue;
    std::string* name = cited_name(annotations[citation.annotation], citation.parameter);
    if (!name || *name != from) continue;
    *name = to;
    kept.push_back(citation);
  }
}

}  // namespace onnxkit
