#include "ops/einsum.h"

#include <algorithm>

#include "fixed/handlers/linear/lowerings.h"
#include "fixed/handlers/linear/products.h"
#include "fixed/handlers/linear/size.h"

namespace onnxkit::fixed::linear {
namespace {

/// A label for each axis. Those of an ellipsis are negative, and count from its end.
using Labels = std::vector<int>;

Labels spelled_out(std::string_view term, size_t rank) {
  const bool has_ellipsis = term.find(kEllipsisLabel) != std::string_view::npos;
  const int unnamed = static_cast<int>(rank + has_ellipsis) - static_cast<int>(term.size());
  Labels labels;
  for (const char label : term) {
    if (label != kEllipsisLabel) {
      labels.push_back(label);
      continue;
    }
    for (int i = -unnamed; i < 0; ++i) labels.push_back(i);
  }
  if (labels.size() != rank) throw Unsupported("its equation does not fit its ranks");
  return labels;
}

bool has_label(const Labels& labels, int label) {
  return std::ranges::find(labels, label) != labels.end();
}

int64_t axis_of_label(const Labels& labels, int label) {
  return std::ranges::find(labels, label) - labels.begin();
}

/// Those of `labels` that `other` has, or those that it lacks.
Labels filtered(Labels labels, const Labels& other, bool keeps_shared) {
  std::erase_if(labels, [&](int label) { return has_label(other, label) != keeps_shared; });
  return labels;
}

Labels chained(Span<Labels> parts) {
  Labels labels;
  for (const Labels& part : parts) labels.insert(labels.end(), part.begin(), part.end());
  return labels;
}

Term reordered(Layer& layer, const Term& x, const Labels& from, const Labels& to) {
  std::vector<int64_t> permutation;
  for (const int label : to) permutation.push_back(axis_of_label(from, label));
  return transposed(layer, x, permutation);
}

/// Throws Unsupported unless each axis is kept, or is summed together with one of `other`.
void require_plain_axes(const Labels& labels, const Labels& other, const Labels& output) {
  for (const int label : labels) {
    if (std::ranges::count(labels, label) > 1) throw Unsupported("it takes a diagonal");
    if (!has_label(other, label) && !has_label(output, label)) {
      throw Unsupported("it sums over an axis that only one operand has");
    }
  }
}

class EinsumSide {
 public:
  EinsumSide(Layer& layer, size_t index, Labels labels)
      : layer_(layer),
        term_(layer.input(index)),
        shape_(layer.input_shape(index)),
        sizes_(sizes_of(layer, term_, shape_)),
        labels_(std::move(labels)) {}

  const Expr& dim(int label) const { return shape_[axis_of_label(labels_, label)]; }

  Sizes sizes(const Labels& labels) const {
    Sizes result;
    for (const int label : labels) result.push_back(sizes_[axis_of_label(labels_, label)]);
    return result;
  }

  Factor factor(const Labels& summed) const {
    Factor result{term_, shape_, {}};
    for (const int label : labels_) result.is_summed.push_back(has_label(summed, label));
    return result;
  }

  Term matrices(const Labels& batch, const Labels& rows, const Labels& columns) const {
    Term ordered = reordered(layer_, term_, labels_, chained({batch, rows, columns}));
    if (rows.size() == 1 && columns.size() == 1) return ordered;
    return reshaped(layer_, ordered,
                    joined(sizes(batch), {volume(sizes(rows)), volume(sizes(columns))}));
  }

 private:
  Layer& layer_;
  Term term_;
  Dims shape_;
  Sizes sizes_;
  Labels labels_;
};

/// MatMul does not broadcast the axis that it sums over. It fails if one pair of sizes differs, but
/// two differences could cancel.
void require_equal_depths(const EinsumSide& a, const EinsumSide& b, const Labels& summed) {
  size_t doubtful = 0;
  for (const int label : summed) {
    if (a.dim(label) == b.dim(label)) continue;
    if (a.dim(label) == 1 || b.dim(label) == 1 || ++doubtful > 1) {
      throw Unsupported("it may broadcast an axis that it sums over");
    }
  }
}

Term contracted(Layer& layer, const Labels& left, const Labels& right, const Labels& output) {
  require_plain_axes(left, right, output);
  require_plain_axes(right, left, output);
  const Labels batch = filtered(filtered(output, left, true), right, true);
  const Labels summed = filtered(left, output, false);
  const Labels rows = filtered(left, right, false);
  const Labels columns = filtered(right, left, false);
  const EinsumSide a(layer, 0, left);
  const EinsumSide b(layer, 1, right);
  require_equal_depths(a, b, summed);

  const Term first = a.matrices(batch, rows, summed);
  const Term second = b.matrices(batch, summed, columns);
  Term sums =
      matrix_product(layer, first, second, sum_range(layer, a.factor(summed), b.factor(summed)));
  if (rows.size() != 1 || columns.size() != 1) {
    // The batch sizes come from a broadcast, so neither operand need have them.
    Dims batch_shape;
    for (const int label : batch) {
      batch_shape.push_back(layer.output_shape()[axis_of_label(output, label)]);
    }
    const Sizes leading = joined(sizes_of(layer, sums, batch_shape), a.sizes(rows));
    sums = reshaped(layer, sums, joined(leading, b.sizes(columns)));
  }
  return reordered(layer, sums, chained({batch, rows, columns}), output);
}

}  // namespace

void lower_einsum(Layer& layer) {
  const EinsumEquation equation = parse_einsum(std::string(layer.call().string_attr("equation")));
  if (equation.inputs.size() > 2) throw Unsupported("it has more than two operands");
  const Labels output = spelled_out(equation.output, layer.output_shape().size());
  const Labels left = spelled_out(equation.inputs[0], layer.input_shape(0).size());
  if (equation.inputs.size() == 1) {
    require_plain_axes(left, {}, output);
    layer.set_output(reordered(layer, layer.input(0), left, output));
    return;
  }
  const Labels right = spelled_out(equation.inputs[1], layer.input_shape(1).size());
  set_matrix_product(layer, contracted(layer, left, right, output));
}

}  // namespace onnxkit::fixed::linear
