#include "tensor/recipes/view.h"

#include <algorithm>
#include <cstdlib>

#include "onnxkit/tensor/tensor.h"
#include "tensor/recipes/gather_box.h"
#include "tensor/storages.h"

namespace onnxkit {
namespace {

// A block of a transposed matrix takes a little of every row of the source, with a system call for
// each. So a tensor is one block if it can be, and else as few as memory allows.
uint64_t transposed_block_bytes(uint64_t size, uint64_t row_bytes) {
  const uint64_t most = std::clamp(size / 16, kLargestBlockBytes / 4, kLargestBlockBytes);
  if (size <= most) return size;
  return row_bytes <= most ? most / row_bytes * row_bytes : most;
}

}  // namespace

class View::Strided final : public Recipe {
 public:
  Strided(View view, std::vector<Axis> axes, uint64_t size, const ReadTraits& traits)
      : Recipe(size, view.width_, traits), view_(std::move(view)), axes_(std::move(axes)) {}

  const View& view() const noexcept { return view_; }

  bool is_plain_copy() const noexcept override {
    return axes_.size() == 1 && axes_[0].step == 1 &&
           (dynamic_cast<const FileStorage*>(view_.source_.get()) ||
            dynamic_cast<const ExternalStorage*>(view_.source_.get()));
  }

  void write_to(Sink& sink) const override {
    if (!is_plain_copy()) return Recipe::write_to(sink);
    const auto range =
        std::static_pointer_cast<const FileStorage>(view_.source_->for_random_access());
    sink.write_file_range(range->file(), range->offset() + (view_.first_ * width()), size());
  }

 private:
  // A range is a row of boxes, each of which is part of one axis and all of the later ones.
  void compute(uint64_t offset, MutableBytes out) const override {
    const StoragePtr source = view_.source_->for_random_access();
    auto position = static_cast<int64_t>(offset / width());
    while (!out.empty()) {
      const auto left = static_cast<int64_t>(out.size() / width());
      std::vector<BoxAxis> box;
      int64_t first = view_.first_;
      int64_t elements = 1;
      int64_t inner = 1;
      for (size_t i = axes_.size(); i-- > 0; inner *= axes_[i].size) {
        const int64_t index = position / inner % axes_[i].size;
        first += index * axes_[i].step;
        if (elements < inner || position % inner != 0) continue;
        const int64_t count = std::min(axes_[i].size - index, left / inner);
        box.push_back({count, axes_[i].step, inner});
        elements *= count;
      }
      gather_box(*source, width(), first, std::move(box), out.data());
      position += elements;
      out = out.subspan(elements * width());
    }
  }

  View view_;
  std::vector<Axis> axes_;
};

View::View(const StoragePtr& storage, size_t width, Span<int64_t> dims) : width_(width) {
  const auto* strided = dynamic_cast<const Strided*>(storage.get());
  if (strided && strided->view().width_ == width &&
      std::ranges::equal(strided->view().dims(), dims)) {
    *this = strided->view();
    return;
  }
  source_ = as_ingredient(storage);
  axes_.resize(dims.size());
  int64_t step = 1;
  for (size_t i = dims.size(); i-- > 0; step *= dims[i]) axes_[i] = {dims[i], step};
}

View& View::transpose(Span<int64_t> permutation) {
  const std::vector<Axis> before = axes_;
  for (size_t i = 0; i < axes_.size(); ++i) axes_[i] = before[permutation[i]];
  return *this;
}

View& View::slice(size_t axis, int64_t first, int64_t step, int64_t count) {
  first_ += first * axes_[axis].step;
  // A step that is never taken may be large enough to overflow.
  axes_[axis] = {count, count == 1 ? 0 : step * axes_[axis].step};
  return *this;
}

View& View::broadcast(Span<int64_t> dims) {
  axes_.insert(axes_.begin(), dims.size() - axes_.size(), {1, 0});
  for (size_t i = 0; i < dims.size(); ++i) {
    if (axes_[i].size == 1) axes_[i] = {dims[i], 0};
  }
  return *this;
}

std::vector<int64_t> View::dims() const {
  std::vector<int64_t> sizes(axes_.size());
  std::ranges::transform(axes_, sizes.begin(), &Axis::size);
  return sizes;
}

std::vector<View::Axis> View::merged_axes() const {
  std::vector<Axis> merged;
  for (const Axis& axis : axes_) {
    if (axis.size == 1) continue;
    if (!merged.empty() && merged.back().step == axis.size * axis.step) {
      merged.back() = {merged.back().size * axis.size, axis.step};
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.push_back({1, 1});
  return merged;
}

StoragePtr View::storage() const {
  const uint64_t size = element_count(dims()) * width_;
  std::vector<Axis> axes = merged_axes();
  const bool is_range = axes.size() == 1 && axes[0].step == 1;
  if (is_range && size == source_->size()) return source_;

  bool repeats = false;
  bool transposes = false;
  int64_t outer_step = INT64_MAX;
  for (const Axis& axis : axes) {
    repeats |= axis.step == 0;
    if (axis.step == 0) continue;
    transposes |= std::abs(axis.step) > outer_step;
    outer_step = std::abs(axis.step);
  }

  // Neither is a recipe computed again for each repeat, nor a transposed one read in small pieces.
  View view = *this;
  const ReadTraits before = traits_of(*source_);
  if (repeats ? before.steps > 0 : !is_range && before.block_bytes > 0) {
    view.source_ = Recipe::of(*source_)->kept();
  }
  ReadTraits traits = traits_of(*view.source_);
  ++traits.steps;
  if (transposes) traits.block_bytes = transposed_block_bytes(size, size / axes[0].size);
  return std::make_shared<Strided>(std::move(view), std::move(axes), size, traits);
}

}  // namespace onnxkit
