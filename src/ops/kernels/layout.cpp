// Operators that rearrange or repeat all the elements.

#include "ops/arguments.h"
#include "ops/kernels/table.h"

namespace onnxkit::kernels {
namespace {

void reshape(Context& context) {
  const Tensor& data = context.tensor(0);
  const Sizes dims = context.output_dims();
  require(element_count(dims) == data.element_count(), kMisfit);
  if (data.dtype() == DataType::kString || data.sparse() || data.external()) {
    return context.set_output(Context::reshape(context.array(0), dims));
  }
  context.set_output(Tensor::create(data.dtype(), dims, data.storage()));
}

void transpose(Context& context) {
  context.set_output(context.transpose(context.array(0), permutation_of(context).value()));
}

void expand(Context& context) {
  context.set_output(context.broadcast(context.array(0), context.output_dims()));
}

void tile(Context& context) {
  const Array& data = context.array(0);
  const Sizes repeats = context.integers(1);
  require(context.input_count() == 2 && repeats.size() == data.rank(), kMisfit);
  Sizes spread;
  Sizes box;
  for (size_t axis = 0; axis < data.rank(); ++axis) {
    spread.insert(spread.end(), {1, data.dims[axis]});
    box.insert(box.end(), {repeats[axis], data.dims[axis]});
  }
  context.set_output(Context::reshape(context.broadcast(Context::reshape(data, spread), box),
                                      context.output_dims()));
}

void concat(Context& context) {
  Array result = context.allocate_output();
  const size_t axis = normalize_axis(context.int_attr("axis", 1), result.rank());
  Layout to = row_major(result.dims);
  size_t copied = 0;
  for (size_t i = 0; i < context.input_count(); ++i) {
    const Array& part = context.array(i);
    if (part.count == 0) continue;
    copy_box(part.dims, part, row_major(part.dims), result, to);
    to.offset += part.dims[axis] * to.strides[axis];
    copied += part.count;
  }
  require(copied == result.count, kMisfit);
  context.set_output(result);
}

void transpose_blocks(Context& context, Span<int64_t> blocks, Span<int64_t> permutation) {
  const Array moved = context.transpose(Context::reshape(context.array(0), blocks), permutation);
  context.set_output(Context::reshape(moved, context.output_dims()));
}

bool has_depth_first(const Context& context) {
  const std::string_view mode = context.string_attr("mode", "DCR");
  require(mode == "DCR" || mode == "CRD", "its mode is not known");
  return mode == "DCR";
}

void depth_to_space(Context& context) {
  const Sizes& in = context.array(0).dims;
  require(in.size() == 4, kMisfit);
  const int64_t block = context.int_attr("blocksize");
  const int64_t depth = context.output_dims().at(1);
  if (has_depth_first(context)) {
    transpose_blocks(context, {in[0], block, block, depth, in[2], in[3]}, {0, 3, 4, 1, 5, 2});
  } else {
    transpose_blocks(context, {in[0], depth, block, block, in[2], in[3]}, {0, 1, 4, 2, 5, 3});
  }
}

void space_to_depth(Context& context) {
  const Sizes& in = context.array(0).dims;
  const Sizes out = context.output_dims();
  require(in.size() == 4 && out.size() == 4, kMisfit);
  const int64_t block = context.int_attr("blocksize");
  transpose_blocks(context, {in[0], in[1], out[2], block, out[3], block},
                   has_depth_first(context) ? Sizes{0, 3, 5, 1, 2, 4} : Sizes{0, 1, 3, 5, 2, 4});
}

void reverse_sequence(Context& context) {
  const Array& data = context.array(0);
  const int64_t batch_axis = context.int_attr("batch_axis");
  const int64_t time_axis = context.int_attr("time_axis");
  require((batch_axis == 0 && time_axis == 1) || (batch_axis == 1 && time_axis == 0),
          "its axes must be 0 and 1");
  const Sizes lengths = context.integers(1);
  require(data.rank() >= 2 && std::ssize(lengths) == data.dims[batch_axis], kMisfit);
  Array result = context.copy(data);
  const Sizes strides = row_major(data.dims).strides;
  const int64_t step = strides[time_axis];
  for (int64_t batch = 0; batch < std::ssize(lengths); ++batch) {
    const int64_t length = lengths[batch];
    require_defined(length >= 0 && length <= data.dims[time_axis], "a length is out of range");
    const int64_t start = batch * strides[batch_axis];
    copy_box({length, strides[1]}, data, {{-step, 1}, start + (length - 1) * step}, result,
             {{step, 1}, start});
  }
  context.set_output(result);
}

}  // namespace

void add_layout_kernels(Table& table) {
  table.add("Concat", concat);
  table.add("DepthToSpace", depth_to_space);
  table.add("Expand", expand);
  table.add("Flatten", reshape);
  table.add("Identity", reshape);
  table.add("Reshape", reshape);
  table.add("ReverseSequence", reverse_sequence);
  table.add("SpaceToDepth", space_to_depth);
  table.add("Squeeze", reshape);
  table.add("Tile", tile);
  table.add("Transpose", transpose);
  table.add("Unsqueeze", reshape);
}

}  // namespace onnxkit::kernels
