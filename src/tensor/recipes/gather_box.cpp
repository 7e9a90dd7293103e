#include "tensor/recipes/gather_box.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "support/chunks.h"
#include "tensor/recipes/vector_code.h"

namespace onnxkit {
namespace {

// Reading across a gap of this size costs about as much as another system call.
constexpr int64_t kLongestReadGap = 2048;
// A tile writes runs that are this long if it can, so that it fills whole cache lines.
constexpr int64_t kShortestRunBytes = 128;
constexpr int64_t kSquareSide = 16;

// Calls `visit(source, target)` with the offsets of each position.
template <typename Visit>
void for_each_position(Span<BoxAxis> axes, int64_t source, int64_t target, const Visit& visit) {
  if (axes.empty()) return visit(source, target);
  for (int64_t i = 0; i < axes[0].size; ++i) {
    for_each_position(axes.subspan(1), source + (i * axes[0].source_step),
                      target + (i * axes[0].target_step), visit);
  }
}

class BoxGatherer {
 public:
  // The axes have falling source steps, of which none is negative.
  BoxGatherer(const Storage& source, size_t width, std::vector<BoxAxis> axes)
      : source_(source), width_(static_cast<int64_t>(width)), axes_(std::move(axes)) {}

  // Halves the box until a part fits the cache.
  void gather(int64_t first, std::byte* target) {
    const Reads reads = plan_reads();
    if (lands_in_place(reads)) {
      for_each_position(Span<BoxAxis>(axes_).first(reads.outer_axes), first, 0,
                        [&](int64_t from, int64_t to) { read(from, reads, target + to * width_); });
    } else if (reads.count * reads.length * width_ <= int64_t{kChunkBytes}) {
      copy_tile(reads, first, target);
    } else {
      BoxAxis& axis = axis_to_halve();
      const int64_t size = axis.size;
      const int64_t unit = size >= 2 * kSquareSide ? kSquareSide : 1;
      const int64_t half = size / 2 / unit * unit;
      axis.size = half;
      gather(first, target);
      axis.size = size - half;
      gather(first + (half * axis.source_step), target + (half * axis.target_step * width_));
      axis.size = size;
    }
  }

 private:
  // One read for each position of the outer axes covers all the others.
  struct Reads {
    size_t outer_axes;
    int64_t count = 1;
    int64_t length = 1;
  };

  Reads plan_reads() const {
    Reads reads{axes_.size()};
    for (; reads.outer_axes > 0; --reads.outer_axes) {
      const BoxAxis& axis = axes_[reads.outer_axes - 1];
      if (axis.size > 1 && (axis.source_step - reads.length) * width_ > kLongestReadGap) break;
      reads.length += (axis.size - 1) * axis.source_step;
    }
    for (size_t i = 0; i < reads.outer_axes; ++i) reads.count *= axes_[i].size;
    return reads;
  }

  bool lands_in_place(const Reads& reads) const {
    int64_t elements = 1;
    for (const BoxAxis& axis : Span<BoxAxis>(axes_).subspan(reads.outer_axes)) {
      if (axis.size > 1 && axis.source_step != axis.target_step) return false;
      elements *= axis.size;
    }
    return elements == reads.length && (elements > 1 || reads.count == 1);
  }

  BoxAxis& axis_to_halve() {
    BoxAxis* short_run = nullptr;
    for (BoxAxis& axis : axes_) {
      if (axis.size == 1 || axis.source_step == 0) continue;
      if (axis.target_step != 1 || axis.size * width_ > kShortestRunBytes) return axis;
      short_run = &axis;
    }
    return *short_run;
  }

  void read(int64_t first, const Reads& reads, std::byte* into) const {
    source_.read(first * width_, {into, static_cast<size_t>(reads.length * width_)});
  }

  void copy_tile(const Reads& reads, int64_t first, std::byte* target) {
    const size_t bytes = reads.count * reads.length * width_;
    if (!tile_ || tile_->bytes().size() < bytes) tile_.emplace(bytes);
    std::byte* const tile = tile_->bytes().data();
    std::byte* next = tile;
    for_each_position(Span<BoxAxis>(axes_).first(reads.outer_axes), first, 0,
                      [&](int64_t from, int64_t /*to*/) {
                        read(from, reads, next);
                        next += reads.length * width_;
                      });

    std::vector<BoxAxis> rest = axes_;
    int64_t step = reads.length;
    for (size_t i = reads.outer_axes; i-- > 0; step *= rest[i].size) rest[i].source_step = step;
    std::erase_if(rest, [](const BoxAxis& axis) { return axis.size == 1; });
    const BoxAxis columns = take_least(rest, &BoxAxis::target_step);
    const BoxAxis rows =
        take_least(rest, columns.source_step > 1 ? &BoxAxis::source_step : &BoxAxis::target_step);
    const Plane plane{rows.size,           columns.size,     rows.source_step,
                      columns.source_step, rows.target_step, columns.target_step};
    for_each_position(rest, 0, 0, [&](int64_t from, int64_t to) {
      copy_plane(plane, width_, tile + (from * width_), target + (to * width_));
    });
  }

  static BoxAxis take_least(std::vector<BoxAxis>& axes, int64_t BoxAxis::* step) {
    if (axes.empty()) return {1, 0, 0};
    const auto least = std::ranges::min_element(
        axes, {}, [&](const BoxAxis& axis) { return std::abs(axis.*step); });
    const BoxAxis axis = *least;
    axes.erase(least);
    return axis;
  }

  const Storage& source_;
  int64_t width_;
  std::vector<BoxAxis> axes_;
  std::optional<Scratch> tile_;
};

}  // namespace

void gather_box(const Storage& source, size_t width, int64_t first, std::vector<BoxAxis> axes,
                std::byte* target) {
  for (BoxAxis& axis : axes) {
    if (axis.source_step >= 0) continue;
    first += (axis.size - 1) * axis.source_step;
    target += (axis.size - 1) * axis.target_step * static_cast<int64_t>(width);
    axis = {axis.size, -axis.source_step, -axis.target_step};
  }
  std::ranges::sort(axes, std::greater<>(), &BoxAxis::source_step);
  BoxGatherer(source, width, std::move(axes)).gather(first, target);
}

}  // namespace onnxkit
