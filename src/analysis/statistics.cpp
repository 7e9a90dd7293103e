#include "onnxkit/analysis/statistics.h"

#include <algorithm>
#include <limits>
#include <map>
#include <string_view>
#include <tuple>

#include "analysis/tensor_totals.h"
#include "onnxkit/ir/traversal.h"
#include "support/hash_map.h"

namespace onnxkit {
namespace {

void add(uint64_t& sum, uint64_t amount) noexcept {
  sum += std::min(amount, std::numeric_limits<uint64_t>::max() - sum);
}

void add(TensorTotals& sum, const TensorTotals& amount) noexcept {
  add(sum.tensors, amount.tensors);
  add(sum.elements, amount.elements);
  add(sum.bytes, amount.bytes);
  add(sum.external_bytes, amount.external_bytes);
}

class Census {
 public:
  ModelStatistics take(const Model& model, size_t largest_tensor_count) && {
    result_.function_count = model.functions.size();
    for_each_graph(model, [&](const Graph& graph) { count(graph); });
    for (const Ref<Function>& function : model.functions) {
      for (const Ref<Attr>& attr : function->attrs()) count(*attr, attr->name());
    }
    list_operators();
    list_types();
    list_largest(std::min(largest_tensor_count, tensors_.size()));
    return std::move(result_);
  }

 private:
  struct Entry {
    uint64_t bytes;
    size_t position;
    std::string_view name;
    const Tensor* tensor;
  };

  void count(const Graph& graph) {
    result_.node_count += graph.node_count();
    result_.initializer_count += graph.initializer_count();
    for (const Value* value : graph.initializers()) {
      if (value->const_value()) count(*value->const_value(), value->name());
    }
    for (const Node& node : graph) {
      ++operators_[node.op()];
      for (const Attr* attr : node.attrs()) {
        count(*attr, node.output() ? node.output()->name() : node.name());
      }
    }
  }

  void count(const Attr& attr, std::string_view name) {
    result_.subgraph_count += attr.graphs().size();
    for (const Ref<Tensor>& tensor : attr.tensors()) count(*tensor, name);
  }

  void count(const Tensor& tensor, std::string_view name) {
    const TensorTotals totals = measure_tensor(tensor);
    add(result_.parameters, totals);
    add(types_[tensor.dtype()], totals);
    tensors_.push_back({totals.bytes, tensors_.size(), name, &tensor});
  }

  void list_operators() {
    for (const auto& [op, count] : operators_) {
      // One spelling, whichever of the standard domain's two came first.
      result_.operators.push_back(
          {{canonical_domain(op.domain()), op.type(), op.overload()}, count});
    }
    std::sort(result_.operators.begin(), result_.operators.end(), [](const auto& a, const auto& b) {
      return std::tuple(b.count, a.op.domain(), a.op.type(), a.op.overload()) <
             std::tuple(a.count, b.op.domain(), b.op.type(), b.op.overload());
    });
  }

  void list_types() {
    auto& list = result_.parameters_by_type;
    for (const auto& [dtype, totals] : types_) list.push_back({dtype, totals});
    std::sort(list.begin(), list.end(), [](const auto& a, const auto& b) {
      return std::pair(b.totals.bytes, a.dtype) < std::pair(a.totals.bytes, b.dtype);
    });
  }

  void list_largest(size_t count) {
    const auto end = tensors_.begin() + static_cast<std::ptrdiff_t>(count);
    std::partial_sort(tensors_.begin(), end, tensors_.end(), [](const Entry& a, const Entry& b) {
      return std::pair(b.bytes, a.position) < std::pair(a.bytes, b.position);
    });
    for (const Entry& entry : std::span(tensors_).first(count)) {
      const auto dims = entry.tensor->dims();
      result_.largest_tensors.push_back({std::string(entry.name),
                                         entry.tensor->dtype(),
                                         {dims.begin(), dims.end()},
                                         entry.bytes});
    }
  }

  ModelStatistics result_;
  HashMap<OpId, size_t> operators_;
  std::map<DataType, TensorTotals> types_;
  std::vector<Entry> tensors_;
};

}  // namespace

TensorTotals measure_tensor(const Tensor& tensor) {
  const SparseData* sparse = tensor.sparse();
  const Tensor& values = sparse ? *sparse->values : tensor;
  TensorTotals totals{.tensors = 1, .elements = values.element_count()};
  const Tensor* indices = sparse ? sparse->indices.get() : nullptr;
  for (const Tensor* part : {&values, indices}) {
    if (!part) continue;
    const uint64_t bytes = part->byte_size();
    add(totals.bytes, bytes);
    if (part->external()) add(totals.external_bytes, bytes);
  }
  return totals;
}

ModelStatistics compute_statistics(const Model& model, size_t largest_tensor_count) {
  return Census().take(model, largest_tensor_count);
}

}  // namespace onnxkit
