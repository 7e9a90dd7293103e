#include <algorithm>

#include "fixed/handlers/linear/lowerings.h"
#include "fixed/handlers/linear/sliding.h"

namespace onnxkit::fixed::linear {
namespace {

/// Only a dilation longer than the input lets a window step over all of it.
void require_no_empty_window(const Slide& slide) {
  const auto input = slide.input.number();
  const auto output = slide.output.number();
  const auto before = slide.before.number();
  if (!input || !output || !before || slide.dilation <= *input) return;
  // A later one still fails when the model runs.
  constexpr int64_t kMostChecked = 1 << 16;
  for (int64_t i = 0; i < std::min(*output, kMostChecked); ++i) {
    const int64_t start = i * slide.stride - *before;
    if ((start % slide.dilation + slide.dilation) % slide.dilation >= *input) {
      throw Unsupported("one of its windows holds only padding");
    }
  }
}

/// What each tap reads at each position along one axis, as [kernel, output].
///
/// A tap in the padding reads the nearest tap of its window that is not. So no number has to stand
/// for minus infinity. If there is none, the position is past the end, and the run fails.
Term taps_inside(Layer& layer, const Slide& slide) {
  require_no_empty_window(slide);
  const Term taps = progression(layer, slide.kernel, slide.dilation, 1);
  const Term starts = progression(layer, slide.output, slide.stride, 0);
  Term at = layer.add(layer.sub(taps, slide.before.term()), starts);
  if (slide.stays_inside()) return at;
  const Term last = (slide.input - 1).term();
  if (slide.dilation == 1) return layer.clamp(at, 0, last);
  at = layer.minimum(at, layer.sub(last, layer.mod(layer.sub(last, at), slide.dilation)));
  return layer.maximum(at, layer.mod(at, slide.dilation));
}

/// The number that the output Indices has for each element.
Term element_numbers(Layer& layer, const Sizes& image) {
  const size_t rank = image.size();
  const bool is_column_major = layer.call().int_attr("storage_order", 0) != 0;
  const Span<Size> sizes(image);
  std::optional<Term> numbers;
  for (size_t axis = 0; axis < rank; ++axis) {
    const Size pitch =
        volume(is_column_major && axis >= 2 ? sizes.subspan(2, axis - 2) : sizes.subspan(axis + 1));
    const Term part = progression(layer, image[axis], pitch, rank - 1 - axis);
    numbers = numbers ? layer.add(*numbers, part) : part;
  }
  return *numbers;
}

}  // namespace

// One axis at a time. Going from the last to the first makes the first of equal elements win.
void lower_max_pool(Layer& layer) {
  Term x = layer.input(0);
  const Sizes image = image_sizes(layer, x);
  const Slides slides = pool_slides(layer, image);
  std::optional<Term> numbers;
  if (layer.call().has_output(1)) numbers = element_numbers(layer, image);

  for (size_t i = slides.size(); i-- > 0;) {
    const auto axis = static_cast<int64_t>(i) + 2;
    const auto along = [&] { return Attr::of_int("axis", axis); };
    const Term taps = taps_inside(layer, slides[i]);
    const Term windows = layer.move("Gather", {x, taps}, {along()});
    const Term winners =
        layer.as_index(layer.emit("ArgMax", {windows}, {along()}, {0, *slides[i].kernel.number()}));
    const auto pick = [&](const Term& from) {
      const Term picked = layer.move("GatherElements", {from, winners}, {along()});
      return layer.move("Squeeze", {picked, layer.list({axis})});
    };
    x = pick(windows);
    if (numbers) numbers = pick(layer.move("Gather", {*numbers, taps}, {along()}));
  }
  layer.set_output(x);
  if (numbers) layer.set_output(*numbers, 1);
}

void lower_global_max_pool(Layer& layer) {
  const Term x = layer.input(0);
  const Sizes image = image_sizes(layer, x);
  const Size count = volume(Span<Size>(image).subspan(2));
  const Term largest = layer.max_along(reshaped(layer, x, {image[0], image[1], count}), 2);
  layer.set_output(
      reshaped(layer, largest, joined({image[0], image[1]}, Sizes(image.size() - 2, 1))));
}

}  // namespace onnxkit::fixed::linear
