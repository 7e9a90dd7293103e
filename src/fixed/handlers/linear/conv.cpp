#include "fixed/handlers/linear/lowerings.h"
#include "fixed/handlers/linear/products.h"
#include "fixed/handlers/linear/sliding.h"

namespace onnxkit::fixed::linear {
namespace {

struct ConvOperands {
  Term x;
  Term w;
  Dims w_shape;
  /// The sizes of `x` and of `w`.
  Sizes image;
  Sizes weights;
};

ConvOperands conv_operands(Layer& layer) {
  const Term x = layer.input(0);
  const Term w = layer.input(1);
  const Dims& w_shape = layer.input_shape(1);
  return {x, w, w_shape, image_sizes(layer, x), sizes_of(layer, w, w_shape)};
}

int64_t group_count(const OpCall& call) {
  const int64_t groups = call.int_attr("group", 1);
  if (groups < 1) throw Unsupported("its attribute 'group' is not positive");
  return groups;
}

/// The sizes of a stack of matrices. One group needs no axis.
Sizes grouped(Sizes leading, int64_t groups, const Size& rows, const Size& columns) {
  if (groups > 1) leading.emplace_back(groups);
  return joined(std::move(leading), {rows, columns});
}

Expr kernel_volume(const Dims& weights) { return product(Span<Expr>(weights).subspan(2)); }

Term with_channel_bias(Layer& layer, const Term& sums, const Size& channels, size_t spatial_rank) {
  if (!layer.call().has_input(2)) return sums;
  const Sizes shape = joined({channels}, Sizes(spatial_rank, 1));
  return layer.add(sums, reshaped(layer, layer.input_at(2, 2), shape));
}

/// Here a slide runs from the output to the input: tap k of input position i adds to the output at
/// i * stride + k * dilation - before.
Slides transposed_slides(const OpCall& call, const Sizes& image, const Sizes& weights) {
  const size_t rank = image.size() - 2;
  const Window window = read_window(call, rank);
  const auto output_padding = per_axis_attr(call, "output_padding", rank, 0);
  const auto* stated = call.ints_attr("output_shape");
  if (stated && stated->empty()) stated = nullptr;
  if (stated && stated->size() < rank) throw Unsupported("its output_shape is too short");

  Slides slides = stated_slides(window, image, weights);
  for (size_t i = 0; i < rank; ++i) {
    Slide& slide = slides[i];
    const Size reach = slide.extent() + output_padding[i];
    const Size uncropped = (slide.input - 1) * slide.stride + reach;
    if (stated) {
      slide.output = (*stated)[stated->size() - rank + i];
    } else if (!window.is_same()) {
      slide.output = uncropped - (slide.before + slide.after);
      continue;
    } else if (reach.number().value_or(1) >= slide.stride) {
      slide.output = slide.input * slide.stride;
    } else {
      throw Unsupported("runtimes disagree on SAME padding where the stride may exceed the kernel");
    }
    const Size total = at_least(uncropped - slide.output, 0);
    slide.before = (window.auto_pad == AutoPad::kSameUpper ? total : total + 1) / 2;
  }
  return slides;
}

/// The input position from which each tap reaches each output position along one axis. Where there
/// is none, it is the position past the last.
Term tap_sources(Layer& layer, const Slide& slide, size_t axis, size_t rank) {
  const Term outputs = progression(layer, slide.output, 1, rank - 1 - axis);
  const Term taps = progression(layer, slide.kernel, slide.dilation, 2 * rank - 1 - axis);
  const Term distance = layer.sub(layer.add(outputs, slide.before.term()), taps);
  const Term& none = slide.input.term();
  Term source = distance;
  if (slide.stride > 1) {
    const Term is_reached = layer.equal(layer.mod(distance, slide.stride), 0);
    source = layer.where(is_reached, layer.truncated_div(distance, slide.stride), none);
  }
  return layer.where(layer.less(source, 0), none, layer.minimum(source, none));
}

/// From products in the order [batch, channels, kernel..., input...], what each tap adds to each
/// output position, as [batch, channels, kernel..., output...].
Term spread_taps(Layer& layer, const Term& products, const Size& batch, const Size& channels,
                 const Slides& slides) {
  const size_t rank = slides.size();
  const Sizes images =
      joined({batch, channels, volume(each(slides, &Slide::kernel))}, each(slides, &Slide::input));
  const Term padded = zero_padded(layer, reshaped(layer, products, images), rank + 3,
                                  Sizes(rank, 0), Sizes(rank, 1));
  Size pitch = 1;
  std::optional<Term> offsets;
  for (size_t axis = rank; axis-- > 0;) {
    const Term part = layer.mul(tap_sources(layer, slides[axis], axis, rank), pitch.term());
    offsets = offsets ? layer.add(*offsets, part) : part;
    pitch = pitch * (slides[axis].input + 1);
  }
  Term taps = progression(layer, images[2], pitch, 0);
  taps = reshaped(layer, taps, joined(each(slides, &Slide::kernel), Sizes(rank, 1)));
  const Term flat = reshaped(layer, padded, {batch, channels, images[2] * pitch});
  return layer.move("Gather", {flat, layer.add(*offsets, taps)}, {Attr::of_int("axis", 2)});
}

}  // namespace

// [groups, filters, depth] x [batch, groups, depth, positions]. The weights and the unfolded input
// are in that order already, and so is the result, so nothing is transposed.
void lower_conv(Layer& layer) {
  const auto [x, w, w_shape, image, weights] = conv_operands(layer);
  const Slides slides = conv_slides(layer.call(), image, weights);
  const Sizes output = each(slides, &Slide::output);
  const int64_t groups = group_count(layer.call());
  const Size depth = volume(Span<Size>(weights).subspan(1));

  const Term taps = unfolded(layer, x, image[0], image[1], slides);
  const Term columns = reshaped(layer, taps, grouped({image[0]}, groups, depth, volume(output)));
  const Term filters = reshaped(layer, w, grouped({}, groups, weights[0] / groups, depth));
  const Factor factor{w, {w_shape[0], w_shape[1], kernel_volume(w_shape)}, {false, true, true}};
  const Term sums =
      matrix_product(layer, filters, columns, sum_range(layer, columns.range(), factor));
  const Term y = reshaped(layer, sums, joined({image[0], weights[0]}, output));
  layer.set_product(with_channel_bias(layer, y, weights[0], slides.size()));
}

// Each input position is multiplied by each tap first, and the products are then added up where
// they land. A Conv over the input with zeros between its elements would mostly multiply zeros.
void lower_conv_transpose(Layer& layer) {
  const auto [x, w, w_shape, image, weights] = conv_operands(layer);
  const Slides slides = transposed_slides(layer.call(), image, weights);
  const int64_t groups = group_count(layer.call());
  const Size depth = weights[0] / groups;
  const Size channels = weights[1] * groups;

  const Factor factor{w,
                      {groups, floor_div(w_shape[0], groups), w_shape[1], kernel_volume(w_shape)},
                      {false, true, false, true}};
  // A tap that misses an output position counts as a product with 0.
  const Range range = sum_range(layer, hull(x.range(), Range::of(0)), factor);
  const Term stacked = reshaped(layer, w, {groups, depth, volume(Span<Size>(weights).subspan(1))});
  const Term filters = transposed(layer, stacked, {0, 2, 1});
  const Term columns =
      reshaped(layer, x, {image[0], groups, depth, volume(each(slides, &Slide::input))});
  const Term products = matrix_product(layer, filters, columns, range);
  const Term taps = spread_taps(layer, products, image[0], channels, slides);
  const Term y = sum_of_taps(layer, taps, image[0], channels, slides, range);
  layer.set_product(with_channel_bias(layer, y, channels, slides.size()));
}

}  // namespace onnxkit::fixed::linear
