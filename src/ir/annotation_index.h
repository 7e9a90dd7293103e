#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/graph.h"
#include "support/hash_map.h"

namespace onnxkit {

/// Where a graph's quantization annotations cite each name, so that renaming a value costs only as
/// much as its own citations.
class AnnotationIndex {
 public:
  explicit AnnotationIndex(const std::vector<QuantizationAnnotation>& annotations);

  /// If the annotations were edited since, new citations are missed, but nothing else is touched.
  void rename(std::vector<QuantizationAnnotation>& annotations, std::string_view from,
              std::string_view to);

 private:
  struct Citation {
    size_t annotation;
    size_t parameter;  // From 1; 0 stands for the annotated tensor.
  };

  HashMap<std::string, std::vector<Citation>> citations_;
};

}  // namespace onnxkit
