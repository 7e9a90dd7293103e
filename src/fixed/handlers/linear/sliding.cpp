#include "fixed/handlers/linear/sliding.h"

#include <algorithm>

namespace onnxkit::fixed::linear {
namespace {

void pad_to_same(Slide& slide, AutoPad mode) {
  slide.output = (slide.input + (slide.stride - 1)) / slide.stride;
  // At stride 1 the padding does not depend on the input's size.
  const Size total =
      slide.stride == 1
          ? slide.extent() - 1
          : at_least((slide.output - 1) * slide.stride + slide.extent() - slide.input, 0);
  const Size half = total / 2;
  slide.before = mode == AutoPad::kSameUpper ? half : total - half;
  slide.after = mode == AutoPad::kSameUpper ? total - half : half;
}

/// Where a pool's windows leave several elements over, ONNX Runtime skips some at the start, as if
/// the padding were negative. Others start at the first.
void require_agreed_start(const Slide& slide) {
  const int64_t last_stride = (slide.input.number().value_or(slide.stride) - 1) % slide.stride + 1;
  if (last_stride - *slide.extent().number() < 2) return;
  throw Unsupported("runtimes disagree on SAME padding where the stride is far beyond the kernel");
}

/// The division is toward zero, so a pool may have one partial window, as in ONNX Runtime.
Size positions_rounded_down(const Slide& slide) {
  return (slide.input + (slide.before + slide.after - slide.extent())) / slide.stride + 1;
}

/// A window that would start in the padding at the end is dropped.
Size positions_rounded_up(const Slide& slide) {
  const Size shortfall = at_least(slide.extent() - slide.after - slide.stride, 0);
  return (slide.input + (slide.before - shortfall + (slide.stride - 1))) / slide.stride;
}

/// A kernel of one tap reads each element at most once, so it needs no table of positions.
Term subsampled(Layer& layer, const Term& x, const Slides& slides) {
  std::vector<int64_t> axes;
  std::vector<int64_t> steps;
  for (size_t i = 0; i < slides.size(); ++i) {
    if (slides[i].stride == 1) continue;
    axes.push_back(static_cast<int64_t>(i) + 2);
    steps.push_back(slides[i].stride);
  }
  if (axes.empty()) return x;
  const std::vector<int64_t> starts(axes.size(), 0);
  const std::vector<int64_t> ends(axes.size(), INT64_MAX);
  return layer.move("Slice",
                    {x, layer.list(starts), layer.list(ends), layer.list(axes), layer.list(steps)});
}

/// Where each tap of each window is in a flattened image, as [kernel..., output...].
Term tap_offsets(Layer& layer, const Slides& slides, const Sizes& image) {
  const size_t rank = slides.size();
  std::optional<Term> taps;
  std::optional<Term> corners;
  for (size_t i = 0; i < rank; ++i) {
    const Slide& slide = slides[i];
    const Size pitch = volume(Span<Size>(image).subspan(i + 1));
    const Term tap = progression(layer, slide.kernel, pitch * slide.dilation, 2 * rank - 1 - i);
    const Term corner = progression(layer, slide.output, pitch * slide.stride, rank - 1 - i);
    taps = taps ? layer.add(*taps, tap) : tap;
    corners = corners ? layer.add(*corners, corner) : corner;
  }
  return layer.add(*taps, *corners);
}

}  // namespace

Sizes each(const Slides& slides, Size Slide::* member) {
  Sizes sizes;
  for (const Slide& slide : slides) sizes.push_back(slide.*member);
  return sizes;
}

Sizes image_sizes(Layer& layer, const Term& x) {
  const Dims& shape = layer.input_shape(0);
  if (shape.size() < 3) throw Unsupported("its input has no spatial axis");
  return sizes_of(layer, x, shape);
}

Slides stated_slides(const Window& window, const Sizes& image, const Sizes& weights) {
  if (weights.size() != image.size()) throw Unsupported("its input and its kernel differ in rank");
  Slides slides;
  for (const WindowAxis& axis : window.axes) {
    const size_t index = slides.size() + 2;
    slides.push_back(
        {image[index], weights[index], axis.stride, axis.dilation, axis.pad_begin, axis.pad_end});
  }
  return slides;
}

Slides conv_slides(const OpCall& call, const Sizes& image, const Sizes& weights) {
  const Window window = read_window(call, image.size() - 2);
  Slides slides = stated_slides(window, image, weights);
  for (Slide& slide : slides) {
    if (window.is_same()) {
      pad_to_same(slide, window.auto_pad);
    } else {
      slide.output = positions_rounded_down(slide);
    }
  }
  return slides;
}

Slides pool_slides(Layer& layer, const Sizes& image) {
  const OpCall& call = layer.call();
  const Window window = read_window(call, image.size() - 2);
  Sizes kernel{1, 1};
  for (const int64_t size : per_axis_attr(call, "kernel_shape", image.size() - 2, 1)) {
    kernel.emplace_back(size);
  }
  Slides slides = stated_slides(window, image, kernel);
  const auto has_gaps = [](const Slide& slide) {
    return slide.dilation > 1 && !slide.kernel.is(1);
  };
  if (window.is_same() && std::ranges::any_of(slides, has_gaps)) {
    layer.warn(
        "is padded as the specification says; ONNX Runtime pads it as if it had no dilation");
  }
  for (Slide& slide : slides) {
    if (window.is_same()) {
      require_agreed_start(slide);
      pad_to_same(slide, window.auto_pad);
      continue;
    }
    if (std::max(*slide.before.number(), *slide.after.number()) >= *slide.extent().number()) {
      throw Unsupported("its padding is as wide as its window");
    }
    slide.output =
        call.int_attr("ceil_mode", 0) ? positions_rounded_up(slide) : positions_rounded_down(slide);
    if (slide.stride == 1) continue;
    const Size reach = (slide.output - 1) * slide.stride + slide.extent();
    slide.overhang = at_least(reach - slide.input - (slide.before + slide.after), 0);
  }
  return slides;
}

Term unfolded(Layer& layer, const Term& x, const Size& batch, const Size& channels,
              const Slides& slides) {
  Sizes after;
  for (const Slide& slide : slides) after.push_back(slide.after + slide.overhang);
  const Term padded = zero_padded(layer, x, slides.size() + 2, each(slides, &Slide::before), after);
  if (std::ranges::all_of(slides, [](const Slide& slide) { return slide.kernel.is(1); })) {
    return subsampled(layer, padded, slides);
  }
  Sizes image;
  for (const Slide& slide : slides) {
    image.push_back(slide.input + (slide.before + after[image.size()]));
  }
  const Term flat = reshaped(layer, padded, {batch, channels, volume(image)});
  return layer.move("Gather", {flat, tap_offsets(layer, slides, image)}, {Attr::of_int("axis", 2)});
}

Term sum_of_taps(Layer& layer, const Term& taps, const Size& batch, const Size& channels,
                 const Slides& slides, const Range& range) {
  const Size count = volume(each(slides, &Slide::kernel));
  const Sizes output = each(slides, &Slide::output);
  const Term columns = reshaped(layer, taps, {batch, channels, count, volume(output)});
  const Term sums = layer.emit("MatMul", {ones(layer, {1, count}), columns}, {}, range);
  return reshaped(layer, sums, joined({batch, channels}, output));
}

}  // namespace onnxkit::fixed::linear
