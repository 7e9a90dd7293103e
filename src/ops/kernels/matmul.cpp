#include <numeric>

#include "ops/einsum.h"
#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

// Of [batch..., rows, depth] and [batch..., depth, columns], whose batches broadcast to `batch`.
template <typename T>
std::vector<T> multiply(Context& context, const Array& a, const Array& b, Span<int64_t> batch) {
  require(a.dtype == b.dtype, kMixedTypes);
  require(a.rank() >= 2 && b.rank() >= 2 && a.dims.back() == b.dims[b.rank() - 2], kMisfit);
  const int64_t rows = a.dims[a.rank() - 2];
  const int64_t depth = a.dims.back();
  const int64_t columns = b.dims.back();
  const size_t count = element_count({static_cast<int64_t>(element_count(batch)), rows, columns});
  context.spend(count, depth);
  context.reserve(count, sizeof(T));
  const std::vector<T> left = numbers_of<T>(context, a);
  const std::vector<T> right = numbers_of<T>(context, b);
  std::vector<T> result(count);
  if (count == 0) return result;

  Cursor left_matrix(batch, broadcast_layout(std::span(a.dims).first(a.rank() - 2), batch));
  Cursor right_matrix(batch, broadcast_layout(std::span(b.dims).first(b.rank() - 2), batch));
  T* sums = result.data();
  do {
    const T* factor = left.data() + left_matrix.offset() * rows * depth;
    for (int64_t row = 0; row < rows; ++row, sums += columns) {
      const T* terms = right.data() + right_matrix.offset() * depth * columns;
      for (int64_t k = 0; k < depth; ++k, terms += columns) {
        const T scale = *factor++;
        for (int64_t i = 0; i < columns; ++i) sums[i] = kPlus(sums[i], kTimes(scale, terms[i]));
      }
    }
  } while (left_matrix.advance() && right_matrix.advance());
  return result;
}

// Sums and products wrap alike whether they are signed or not.
template <typename Visit>
void visit_ring(DataType dtype, const Visit& visit) {
  return is_floating_point(dtype) ? visit(double{}) : visit(uint64_t{});
}

void matmul(Context& context) {
  Array a = context.array(0);
  Array b = context.array(1);
  const Sizes dims = context.output_dims();
  const size_t matrix_rank = (a.rank() > 1 ? 1 : 0) + (b.rank() > 1 ? 1 : 0);
  require(dims.size() >= matrix_rank, kMisfit);
  if (a.rank() == 1) a.dims.insert(a.dims.begin(), 1);
  if (b.rank() == 1) b.dims.push_back(1);
  visit_ring(a.dtype, [&]<typename T>(T) {
    const Span<int64_t> batch = std::span(dims).first(dims.size() - matrix_rank);
    context.set_output(array_of(context, a.dtype, dims, multiply<T>(context, a, b, batch)));
  });
}

// With all the axes but the last joined into one.
Array gemm_matrix(Context& context, size_t index, std::string_view flag) {
  Array array = context.array(index);
  require(array.rank() > 0, kMisfit);
  if (array.rank() > 1 && context.int_attr(flag) != 0) {
    Sizes order(array.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[array.rank() - 2], order.back());
    array = context.transpose(array, order);
  }
  const uint64_t rows = element_count(std::span(array.dims).first(array.rank() - 1));
  return Context::reshape(array, {static_cast<int64_t>(rows), array.dims.back()});
}

void gemm(Context& context) {
  const Sizes dims = context.output_dims();
  const double alpha = context.float_attr("alpha");
  const double beta = context.float_attr("beta");
  const auto is_count = [](double x) { return x >= 0 && x < 0x1p24 && x == std::trunc(x); };
  require_defined(is_floating_point(context.dtype(0)) || (is_count(alpha) && is_count(beta)),
                  "runtimes differ on how it scales integers");
  visit_ring(context.dtype(0), [&]<typename T>(T) {
    std::vector<T> sums = multiply<T>(context, gemm_matrix(context, 0, "transA"),
                                      gemm_matrix(context, 1, "transB"), {});
    for (T& sum : sums) sum *= static_cast<T>(alpha);
    if (context.has_input(2) && beta != 0) {
      const std::vector<T> bias = numbers_of<T>(context, context.broadcast(context.array(2), dims));
      require(bias.size() == sums.size(), kMisfit);
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += static_cast<T>(beta) * bias[i];
    }
    context.set_output(array_of(context, context.dtype(0), dims, sums));
  });
}

// Visits every combination of the labels' values.
void einsum(Context& context) {
  const EinsumEquation equation = parse_einsum(std::string(context.string_attr("equation")));
  require(equation.inputs.size() == context.input_count(), kMisfit);
  const Sizes dims = context.output_dims();
  std::vector<std::pair<Sizes, Sizes>> terms;  // Labels and sizes, with the output's last.
  for (size_t i = 0; i < context.input_count(); ++i) {
    const Sizes& sizes = context.array(i).dims;
    terms.emplace_back(einsum_labels(equation.inputs[i], sizes.size()), sizes);
  }
  terms.emplace_back(einsum_labels(equation.output, dims.size()), dims);

  Sizes labels;
  Sizes box;
  for (const auto& [names, sizes] : terms) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] == 1) continue;
      const size_t at = std::ranges::find(labels, names[axis]) - labels.begin();
      if (at == labels.size()) {
        labels.push_back(names[axis]);
        box.push_back(sizes[axis]);
      }
      require(box[at] == sizes[axis], kMisfit);
    }
  }
  std::vector<Cursor> cursors;
  for (const auto& [names, sizes] : terms) {
    const Sizes strides = row_major(sizes).strides;
    Layout layout{Sizes(box.size())};
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] == 1) continue;
      layout.strides[std::ranges::find(labels, names[axis]) - labels.begin()] += strides[axis];
    }
    cursors.emplace_back(box, std::move(layout));
  }

  const uint64_t steps = element_count(box);
  context.spend(steps, 4 * cursors.size());
  context.reserve(element_count(dims), sizeof(double));
  visit_ring(context.dtype(0), [&]<typename T>(T) {
    std::vector<std::vector<T>> factors(context.input_count());
    for (size_t i = 0; i < factors.size(); ++i)
      factors[i] = numbers_of<T>(context, context.array(i));
    std::vector<T> sums(element_count(dims));
    for (uint64_t step = 0; step < steps; ++step) {
      T term = 1;
      for (size_t i = 0; i < factors.size(); ++i) term *= factors[i][cursors[i].offset()];
      sums[cursors.back().offset()] += term;
      for (Cursor& cursor : cursors) cursor.advance();
    }
    context.set_output(array_of(context, context.dtype(0), dims, sums));
  });
}

}  // namespace

void add_matmul_kernels(Table& table) {
  table.add("Einsum", einsum);
  table.add("Gemm", gemm);
  table.add("MatMul", matmul);
}

}  // namespace onnxkit::kernels
