#include "ops/shapes/operands.h"

namespace onnxkit {
namespace {

void depth_to_space_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 4);
  const Expr block = positive_attr(context, "blocksize");
  const Expr depth =
      context.require_divisible(input[1], block * block, "the depth, for its block,");
  context.output().shape = Dims{input[0], depth, input[2] * block, input[3] * block};
}

void space_to_depth_rule(ShapeContext& context) {
  const Dims input = context.shape_of_rank(0, 4);
  const Expr block = positive_attr(context, "blocksize");
  context.output().shape =
      Dims{input[0], input[1] * block * block,
           context.require_divisible(input[2], block, "the height, for its block,"),
           context.require_divisible(input[3], block, "the width, for its block,")};
}

void center_crop_pad_rule(ShapeContext& context) {
  const Dims* input = context.shape(0);
  if (!input) return;
  const auto axes = axes_attr_or_all(context, input->size());
  const Dims sizes = *sizes_operand(context, 1, "shape", axes.size());
  Dims shape = *input;
  for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] = sizes[i];
  context.output().shape = std::move(shape);
}

void grid_sample_rule(ShapeContext& context) {
  const Dims* known = ranked_shape(context, 0, 3);
  if (!known) known = ranked_shape(context, 1, 3);
  if (!known && context.opset() >= 20) return;
  const size_t rank = context.opset() >= 20 ? known->size() : 4;
  const Dims input = context.shape_of_rank(0, rank);
  Dims grid(rank);
  grid.front() = input[0];
  grid.back() = static_cast<int64_t>(rank - 2);
  grid = match_shape(context, 1, std::move(grid), "the sizes of the grid");
  grid.pop_back();
  grid.insert(grid.begin() + 1, input[1]);
  context.output().shape = std::move(grid);
}

void affine_grid_rule(ShapeContext& context) {
  auto shape = sizes_operand(context, 1, "size");
  if (!shape) return;
  if (shape->size() != 4 && shape->size() != 5) {
    throw ShapeError(strformat("the input 'size' has {} values, but needs 4 or 5", shape->size()));
  }
  const auto spatial_rank = static_cast<int64_t>(shape->size() - 2);
  shape->front() = match_shape(context, 0, {shape->front(), spatial_rank, spatial_rank + 1},
                               "the sizes of theta")[0];
  shape->erase(shape->begin() + 1);
  shape->emplace_back(spatial_rank);
  context.output().shape = std::move(shape);
}

void image_decoder_rule(ShapeContext& context) {
  context.shape_of_rank(0, 1);
  const std::string_view format = context.string_attr("pixel_format");
  if (format != "RGB" && format != "BGR" && format != "Grayscale") {
    throw ShapeError(strformat("there is no pixel_format {}", quote(format)));
  }
  context.output().shape = Dims{context.fresh_size("height"), context.fresh_size("width"),
                                format == "Grayscale" ? 1 : 3};
}

}  // namespace

void add_image_rules(ShapeRuleTable& table) {
  table.add({"DepthToSpace"}, depth_to_space_rule);
  table.add({"SpaceToDepth"}, space_to_depth_rule);
  table.add({"CenterCropPad"}, center_crop_pad_rule);
  table.add({"GridSample"}, grid_sample_rule);
  table.add({"AffineGrid"}, affine_grid_rule);
  table.add({"ImageDecoder"}, image_decoder_rule);
}

}  // namespace onnxkit
