#include "runtime/binding/shape_cache.h"

#include <algorithm>

namespace onnxkit::runtime {
namespace {

// Enough for the run itself, carried state, and the results of two earlier runs.
constexpr size_t kMaxFrames = 4;

}  // namespace

std::pair<Frame*, bool> CacheEntry::choose_frame(BindingContext& context,
                                                 std::span<const Datum> inputs,
                                                 bool reuse_outputs) {
  if (reuse_outputs) {
    Frame* newest = nullptr;
    for (Frame& frame : frames) {
      if ((!newest || frame.last_use > newest->last_use) && frame.can_overwrite(inputs)) {
        newest = &frame;
      }
    }
    if (newest) return {newest, true};
  }
  for (Frame& frame : frames) {
    if (!frame.is_held()) return {&frame, false};
  }
  if (frames.size() < kMaxFrames) {
    return {&frames.emplace_back(context, context.wiring.output_place), false};
  }
  return {&*std::ranges::min_element(frames, {}, &Frame::last_use), false};
}

void CacheEntry::set_shapes(std::vector<PredictedShape> predicted) {
  shapes = std::move(predicted);
  for (Frame& frame : frames) frame.reset();
}

CacheEntry* ShapeCache::find(std::span<const Datum> inputs) {
  key_.assign(1, 0);  // So that a model without inputs does not match an entry that has no key yet.
  for (const Datum& input : inputs) {
    key_.push_back(-1 - static_cast<int64_t>(input.kind));
    key_.insert(key_.end(), input.array.dims().begin(), input.array.dims().end());
  }
  for (const std::unique_ptr<CacheEntry>& entry : entries_) {
    if (entry->key == key_) return entry.get();
  }
  return overflow_.key == key_ ? &overflow_ : nullptr;
}

// A cache that grows takes one entry with it from step to step, and leaves the others alone.
CacheEntry& ShapeCache::vacancy() {
  CacheEntry* oldest = nullptr;
  for (const std::unique_ptr<CacheEntry>& entry : entries_) {
    if (entry->graph) continue;
    if (entry->is_outgrown) return *entry;
    if (!oldest || entry->last_use < oldest->last_use) oldest = entry.get();
  }
  if (entries_.size() < limit_) return *entries_.emplace_back(std::make_unique<CacheEntry>());
  return oldest ? *oldest : overflow_;
}

CacheEntry& ShapeCache::add(std::vector<PredictedShape> shapes) {
  CacheEntry& entry = vacancy();
  entry.key = key_;
  entry.is_outgrown = false;
  entry.set_shapes(std::move(shapes));
  return entry;
}

}  // namespace onnxkit::runtime
