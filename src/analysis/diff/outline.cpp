#include "analysis/diff/outline.h"

#include "tensor/duplicates.h"

namespace onnxkit::diffing {

std::string_view Vertex::name() const noexcept {
  if (node) return node->name().empty() && node->output() ? node->output()->name() : node->name();
  return value ? value->name() : title;
}

const std::string& Outline::where(Id id) const noexcept {
  while (id != 0 && vertices[id].kind != Kind::kGraph) id = vertices[id].owner;
  return vertices[id].title;
}

std::string Outline::name_of(Edge edge) const {
  const Vertex& source = vertices[edge.source];
  return std::string(source.node ? source.node->output(edge.port)->name() : source.name());
}

void classify_weights(Outline& a, Outline& b, size_t threads) {
  std::vector<const Tensor*> tensors;
  for (const Outline* outline : {&a, &b}) {
    for (const Vertex& vertex : outline->vertices) {
      if (vertex.tensor) tensors.push_back(vertex.tensor);
    }
  }
  const std::vector<size_t> firsts = find_duplicates(tensors, threads);
  auto first = firsts.begin();
  for (Outline* outline : {&a, &b}) {
    for (Vertex& vertex : outline->vertices) {
      if (!vertex.tensor) continue;
      vertex.content = static_cast<uint32_t>(*first++ + 1);
      Vertex& owner = outline->vertices[vertex.owner];
      if (owner.node && owner.node->op().is("Constant")) owner.content = vertex.content;
    }
  }
}

}  // namespace onnxkit::diffing
