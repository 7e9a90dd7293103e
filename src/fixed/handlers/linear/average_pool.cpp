#include <algorithm>

#include "fixed/handlers/linear/lowerings.h"
#include "fixed/handlers/linear/sliding.h"

namespace onnxkit::fixed::linear {
namespace {

Term window_sums(Layer& layer, const Term& x, const Size& batch, const Size& channels,
                 const Slides& slides) {
  const Range count = hull(volume(each(slides, &Slide::kernel)).term().range(), Range::of(0));
  const Term taps = unfolded(layer, x, batch, channels, slides);
  return sum_of_taps(layer, taps, batch, channels, slides, count * taps.range());
}

/// How many elements each window averages: its sum over an image of ones. An empty one counts 1.
Term window_counts(Layer& layer, Slides slides) {
  if (layer.call().int_attr("count_include_pad", 0)) {
    for (Slide& slide : slides) {
      slide.input = slide.input + (slide.before + slide.after);
      slide.before = slide.after = 0;
    }
  }
  if (std::ranges::all_of(slides, &Slide::stays_inside)) {
    return volume(each(slides, &Slide::kernel)).term();
  }
  const Term image = ones(layer, joined({1, 1}, each(slides, &Slide::input)));
  return layer.maximum(window_sums(layer, image, 1, 1, slides), 1);
}

/// A mean lies among its elements, which intervals lose where the count varies.
Term rounded_mean(Layer& layer, const Term& sum, const Term& count, const Term& elements) {
  return layer.assume(layer.divide(sum, count), hull(elements.range(), Range::of(0)));
}

}  // namespace

void lower_average_pool(Layer& layer) {
  const Term x = layer.input(0);
  const Sizes image = image_sizes(layer, x);
  const Slides slides = pool_slides(layer, image);
  const Term sums = window_sums(layer, x, image[0], image[1], slides);
  layer.set_output(rounded_mean(layer, sums, window_counts(layer, slides), x));
}

void lower_global_average_pool(Layer& layer) {
  const Term x = layer.input(0);
  const Dims& shape = layer.input_shape(0);
  const Sizes image = image_sizes(layer, x);
  const Size count = volume(Span<Size>(image).subspan(2));
  const Term flat = reshaped(layer, x, {image[0], image[1], count});
  const Term sums =
      layer.sum_along(flat, {shape[0], shape[1], product(Span<Expr>(shape).subspan(2))}, 2);
  const Term y = reshaped(layer, sums, joined({image[0], image[1]}, Sizes(image.size() - 2, 1)));
  layer.set_output(rounded_mean(layer, y, at_least(count, 1).term(), x));
}

}  // namespace onnxkit::fixed::linear
