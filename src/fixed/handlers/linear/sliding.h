#pragma once

#include "fixed/handlers/linear/size.h"
#include "ops/window.h"

namespace onnxkit::fixed::linear {

/// How a window moves along one spatial axis. At position o, tap k reads the input at
/// o * stride + k * dilation - before.
struct Slide {
  Size input;
  Size kernel;
  int64_t stride = 1;
  int64_t dilation = 1;
  /// The padding that the node asks for.
  Size before = 0;
  Size after = 0;
  /// What the last window of a pool may need beyond that.
  Size overhang = 0;
  Size output = 0;

  Size extent() const { return (kernel - 1) * dilation + 1; }
  /// Whether no tap can read padding.
  bool stays_inside() const noexcept { return before.is(0) && after.is(0) && overhang.is(0); }
};

using Slides = std::vector<Slide>;

/// One member of each.
Sizes each(const Slides& slides, Size Slide::* member);

/// The sizes of the first input, as [batch, channels, spatial sizes...]. Throws Unsupported for a
/// rank below 3.
Sizes image_sizes(Layer& layer, const Term& x);

/// As the attributes state them, without outputs or automatic padding. `weights` has the kernel's
/// sizes from its third on.
Slides stated_slides(const Window& window, const Sizes& image, const Sizes& weights);
Slides conv_slides(const OpCall& call, const Sizes& image, const Sizes& weights);
Slides pool_slides(Layer& layer, const Sizes& image);

/// What each tap reads at each position, with zeros for padding: the elements of
/// [batch, channels, kernel..., output...] in that order, but in no stated shape.
Term unfolded(Layer& layer, const Term& x, const Size& batch, const Size& channels,
              const Slides& slides);

/// Adds up such elements over the kernel, to [batch, channels, output...]. `range` must hold for
/// each partial sum.
Term sum_of_taps(Layer& layer, const Term& taps, const Size& batch, const Size& channels,
                 const Slides& slides, const Range& range);

}  // namespace onnxkit::fixed::linear
