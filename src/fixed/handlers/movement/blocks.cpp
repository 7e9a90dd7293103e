// DepthToSpace and SpaceToDepth, for which ONNX Runtime has no int64 kernels, as a Transpose
// between two Reshapes.

#include "fixed/handlers/movement/movement.h"
#include "support/strings.h"

namespace onnxkit::fixed::movement {
namespace {

constexpr size_t kPictureRank = 4;

// The size of the input along `axis`, times `factor` and over `divisor`. With no axis, `factor`.
struct Extent {
  std::optional<size_t> axis;
  int64_t factor = 1;
  int64_t divisor = 1;
};

Term sizes_from(Layer& layer, const Term& x, Span<Extent> extents) {
  const Dims shape = layer.call().shape_of_rank(0, kPictureRank);
  std::vector<Term> parts;
  std::vector<int64_t> numbers;  // Those since the last size that is not known.
  for (const auto& [axis, factor, divisor] : extents) {
    const Expr size = axis ? shape[*axis] : Expr(1);
    if (const auto number = floor_div(size * factor, divisor).number()) {
      numbers.push_back(*number);
      continue;
    }
    if (!numbers.empty()) parts.push_back(layer.list(numbers));
    numbers.clear();
    Term part = sizes_of(layer, x, shape, axis.value_or(0), axis.value_or(0) + 1);
    if (factor != 1) part = layer.mul(part, factor);
    parts.push_back(divisor == 1 ? part : layer.truncated_div(part, divisor));
  }
  if (!numbers.empty()) parts.push_back(layer.list(numbers));
  if (parts.size() == 1) return parts[0];
  return layer.emit("Concat", parts, {Attr::of_int("axis", 0)}, layer.size_range({}));
}

void regroup(Layer& layer, Span<Extent> split, Span<int64_t> order, Span<Extent> merged) {
  const Term x = layer.input(0);
  const Term blocks = reshaped(layer, x, sizes_from(layer, x, split));
  const Term moved =
      layer.move("Transpose", {blocks}, {Attr::of_ints("perm", {order.begin(), order.end()})});
  layer.set_output(reshaped(layer, moved, sizes_from(layer, x, merged)));
}

int64_t block_size(const OpCall& call) {
  const int64_t size = call.int_attr("blocksize");
  if (size < 1 || size > INT32_MAX) throw Unsupported(strformat("its blocksize is {}", size));
  return size;
}

// Whether the channels of one pixel stay together ("DCR"), or the pixels of one channel ("CRD").
bool is_depth_first(const OpCall& call) {
  const std::string_view mode = call.string_attr("mode", "DCR");
  if (mode != "DCR" && mode != "CRD") throw Unsupported(strformat("its mode is {}", quote(mode)));
  return mode == "DCR";
}

void lower_depth_to_space(Layer& layer) {
  const int64_t size = block_size(layer.call());
  const Extent block{std::nullopt, size};
  const Extent depth{1, 1, size * size};
  const std::vector<Extent> merged{{0}, depth, {2, size}, {3, size}};
  if (is_depth_first(layer.call())) {
    regroup(layer, {{0}, block, block, depth, {2}, {3}}, {0, 3, 4, 1, 5, 2}, merged);
  } else {
    regroup(layer, {{0}, depth, block, block, {2}, {3}}, {0, 1, 4, 2, 5, 3}, merged);
  }
}

void lower_space_to_depth(Layer& layer) {
  const int64_t size = block_size(layer.call());
  const Extent block{std::nullopt, size};
  const Extent rows{2, 1, size};
  const Extent columns{3, 1, size};
  const std::vector<Extent> split{{0}, {1}, rows, block, columns, block};
  const std::vector<Extent> merged{{0}, {1, size * size}, rows, columns};
  if (is_depth_first(layer.call())) {
    regroup(layer, split, {0, 3, 5, 1, 2, 4}, merged);
  } else {
    regroup(layer, split, {0, 1, 3, 5, 2, 4}, merged);
  }
}

}  // namespace

void add_blocks(std::vector<Handler>& handlers) {
  handlers.push_back(handler_of("DepthToSpace", lower_depth_to_space));
  handlers.push_back(handler_of("SpaceToDepth", lower_space_to_depth));
}

}  // namespace onnxkit::fixed::movement
