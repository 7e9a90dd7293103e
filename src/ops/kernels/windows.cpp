// Operators that slide a window over their input.

#include "ops/kernels/numbers.h"
#include "ops/kernels/table.h"
#include "ops/window.h"

namespace onnxkit::kernels {
namespace {

// Products of two such numbers, and their sums, do not overflow.
constexpr int64_t kLargestWindowNumber = int64_t{1} << 30;
// What one element of a window costs, in multiplications of matrices.
constexpr uint64_t kStepsPerTap = 4;

struct Tap {
  size_t in_kernel;
  size_t in_plane;
};

// One position of the window.
struct Patch {
  // Those inside the input.
  std::vector<Tap> taps;
  // How many lie outside, and whether some lie even past the padding.
  size_t outside_count = 0;
  bool overhangs = false;
};

Sizes spatial_part(Span<int64_t> dims) {
  require(dims.size() > 2, kMisfit);
  return {dims.begin() + 2, dims.end()};
}

class Slider {
 public:
  // Each tap is read for `depth` channels, for each element of the result.
  Slider(Context& context, Sizes kernel, uint64_t depth)
      : input_(spatial_part(context.tensor(0).dims())),
        output_(spatial_part(context.output_dims())),
        kernel_(std::move(kernel)),
        window_(read_window(context, input_.size())) {
    require(kernel_.size() == input_.size(), kMisfit);
    require_defined(context.tensor(0).element_count() > 0, "its input is empty");
    for (size_t i = 0; i < input_.size(); ++i) {
      WindowAxis& axis = window_.axes[i];
      require_defined(kernel_[i] <= kLargestWindowNumber / kernel_size_ &&
                          std::max({axis.stride, axis.dilation, axis.pad_begin, axis.pad_end}) <=
                              kLargestWindowNumber,
                      "its window is too large");
      kernel_size_ *= kernel_[i];
      if (window_.is_same()) pad_to_fit(i);
    }
    context.spend(element_count(output_), kernel_size() * input_.size() * kStepsPerTap);
    context.spend(element_count(context.output_dims()), kernel_size() * depth * kStepsPerTap);
    context.reserve(element_count(context.output_dims()), 2 * sizeof(double));
    context.reserve(most_taps(), sizeof(Tap));
  }

  size_t kernel_size() const { return kernel_size_; }
  size_t input_size() const { return element_count(input_); }
  size_t output_size() const { return element_count(output_); }

  // Calls `visit` with each place in a plane of the result, and the patch behind it.
  template <typename Visit>
  void slide(const Visit& visit) const {
    Cursor place(output_, row_major(output_));
    Cursor tap(kernel_, row_major(kernel_));
    Patch patch;
    patch.taps.reserve(most_taps());
    do {
      patch.taps.clear();
      patch.outside_count = 0;
      patch.overhangs = false;
      do {
        add_tap(place.index(), tap, patch);
      } while (tap.advance());
      visit(static_cast<size_t>(place.offset()), patch);
    } while (place.advance());
  }

 private:
  size_t most_taps() const { return std::min(kernel_size(), input_size()); }

  void pad_to_fit(size_t index) {
    WindowAxis& axis = window_.axes[index];
    const int64_t lack = (output_[index] - 1) * axis.stride + (kernel_[index] - 1) * axis.dilation +
                         1 - input_[index];
    require_defined(lack >= -1, "runtimes differ on where its first window starts");
    const int64_t padding = std::max<int64_t>(lack, 0);
    axis.pad_begin = (padding + (window_.auto_pad == AutoPad::kSameLower ? 1 : 0)) / 2;
    axis.pad_end = padding - axis.pad_begin;
  }

  void add_tap(const Sizes& place, const Cursor& tap, Patch& patch) const {
    int64_t offset = 0;
    bool is_inside = true;
    for (size_t i = 0; i < input_.size(); ++i) {
      const WindowAxis& axis = window_.axes[i];
      const int64_t at = place[i] * axis.stride + tap.index()[i] * axis.dilation - axis.pad_begin;
      if (at >= input_[i] + axis.pad_end) patch.overhangs = true;
      is_inside = is_inside && at >= 0 && at < input_[i];
      if (is_inside) offset = offset * input_[i] + at;
    }
    if (is_inside) {
      patch.taps.push_back({static_cast<size_t>(tap.offset()), static_cast<size_t>(offset)});
    } else {
      ++patch.outside_count;
    }
  }

  Sizes input_;
  Sizes output_;
  Sizes kernel_;
  Window window_;
  int64_t kernel_size_ = 1;
};

void convolve(Context& context) {
  const Span<int64_t> filter_dims = context.tensor(1).dims();
  Sizes kernel = spatial_part(filter_dims);
  const auto filters = static_cast<size_t>(filter_dims[0]);
  const auto depth = static_cast<size_t>(filter_dims[1]);
  const Slider slider(context, std::move(kernel), depth);
  const auto groups = static_cast<size_t>(context.int_attr("group"));
  const std::vector<double> x = finite_numbers_of(context, context.array(0));
  const std::vector<double> weights = finite_numbers_of(context, context.array(1));
  const std::vector<double> bias = context.has_input(2)
                                       ? numbers_of<double>(context, context.array(2))
                                       : std::vector<double>(filters);
  require(bias.size() == filters, kMisfit);
  const size_t input_size = slider.input_size();
  const size_t output_size = slider.output_size();
  std::vector<double> result(element_count(context.output_dims()));
  slider.slide([&](size_t place, const Patch& patch) {
    for (size_t plane = 0; plane < result.size() / output_size; ++plane) {
      const double* image = &x[plane / (filters / groups) * depth * input_size];
      const double* filter = &weights[plane % filters * depth * slider.kernel_size()];
      double sum = bias[plane % filters];
      for (size_t i = 0; i < depth; ++i, image += input_size, filter += slider.kernel_size()) {
        for (const Tap& tap : patch.taps) sum += image[tap.in_plane] * filter[tap.in_kernel];
      }
      result[plane * output_size + place] = sum;
    }
  });
  set_numbers(context, result);
}

// `reduce` gets the numbers of a plane, a patch and the index of the result's element. A global
// pool has no kernel_shape.
template <typename Reduce>
void pool(Context& context, const Reduce& reduce) {
  const Sizes* stated = context.ints_attr("kernel_shape");
  const Slider slider(context, stated ? *stated : spatial_part(context.tensor(0).dims()), 1);
  const std::vector<double> x = finite_numbers_of(context, context.array(0));
  const size_t input_size = slider.input_size();
  const size_t output_size = slider.output_size();
  std::vector<double> result(element_count(context.output_dims()));
  slider.slide([&](size_t place, const Patch& patch) {
    require_defined(!patch.taps.empty(), "one of its windows holds only padding");
    for (size_t plane = 0; plane * input_size < x.size(); ++plane) {
      const size_t index = plane * output_size + place;
      result[index] = reduce(&x[plane * input_size], patch, index);
    }
  });
  set_numbers(context, result);
}

void average_pool(Context& context) {
  const bool counts_padding = context.int_attr("count_include_pad", 0) != 0;
  pool(context, [&](const double* plane, const Patch& patch, size_t /*index*/) {
    require_defined(!counts_padding || !patch.overhangs,
                    "runtimes differ on a window that passes the padding");
    double sum = 0;
    for (const Tap& tap : patch.taps) sum += plane[tap.in_plane];
    return sum /
           static_cast<double>(patch.taps.size() + (counts_padding ? patch.outside_count : 0));
  });
}

void lp_pool(Context& context) {
  const auto power = static_cast<double>(context.int_attr("p"));
  require(power > 0, "its p is not positive");
  pool(context, [&](const double* plane, const Patch& patch, size_t /*index*/) {
    double sum = 0;
    for (const Tap& tap : patch.taps) sum += std::pow(std::fabs(plane[tap.in_plane]), power);
    return std::pow(sum, 1 / power);
  });
}

// Turns places in a plane into indices of the whole input.
void set_max_indices(Context& context, Array& places) {
  const Sizes plane = spatial_part(context.tensor(0).dims());
  const auto input_size = static_cast<int64_t>(element_count(plane));
  const size_t output_size = element_count(spatial_part(places.dims));
  const bool is_column_major = context.int_attr("storage_order") != 0;
  for (size_t i = 0; i < places.count; ++i) {
    int64_t& place = places.places<int64_t>()[i];
    if (is_column_major) {
      int64_t rest = std::exchange(place, 0);
      for (size_t axis = plane.size(); axis-- > 0; rest /= plane[axis]) {
        place = place * plane[axis] + rest % plane[axis];
      }
    }
    place += static_cast<int64_t>(i / output_size) * input_size;
  }
  context.set_output(places, 1);
}

void max_pool(Context& context) {
  Array places = context.allocate(DataType::kInt64, context.output_dims());
  pool(context, [&](const double* plane, const Patch& patch, size_t index) {
    size_t best = patch.taps.front().in_plane;
    for (const Tap& tap : patch.taps)
      best = plane[tap.in_plane] > plane[best] ? tap.in_plane : best;
    places.places<int64_t>()[index] = static_cast<int64_t>(best);
    return plane[best];
  });
  if (context.has_output(1)) set_max_indices(context, places);
}

}  // namespace

void add_window_kernels(Table& table) {
  table.add("AveragePool", average_pool);
  table.add("Conv", convolve);
  table.add("GlobalAveragePool", average_pool);
  table.add("GlobalMaxPool", max_pool);
  table.add("LpPool", lp_pool);
  table.add("MaxPool", max_pool);
}

}  // namespace onnxkit::kernels
