#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/binding/captured_graph.h"
#include "runtime/binding/frame.h"

namespace onnxkit::runtime {

/// What is kept for one set of input shapes.
struct CacheEntry {
  /// A frame to run on, and whether what it holds may be written over.
  std::pair<Frame*, bool> choose_frame(BindingContext& context, std::span<const Datum> inputs,
                                       bool reuse_outputs);
  void set_shapes(std::vector<PredictedShape> predicted);

  std::vector<int64_t> key;
  std::vector<PredictedShape> shapes;
  std::vector<Frame> frames;
  std::unique_ptr<CapturedGraph> graph;
  bool may_capture = false;
  /// Whether its run changed the shape of carried state, so that its shapes are unlikely to return.
  bool is_outgrown = false;
  uint64_t last_use = 0;
};

class ShapeCache {
 public:
  explicit ShapeCache(size_t limit) : limit_(limit) {}

  /// Null for a miss. Allocates nothing once it has seen inputs of these ranks.
  CacheEntry* find(std::span<const Datum> inputs);
  /// An entry for what find() has just missed. It may be an old one, whose buffers then serve
  /// again.
  CacheEntry& add(std::vector<PredictedShape> shapes);

  size_t size() const noexcept { return entries_.size(); }
  /// Whether it is the one for shapes that find no room, which must not be given a graph.
  bool is_overflow(const CacheEntry& entry) const noexcept { return &entry == &overflow_; }

 private:
  CacheEntry& vacancy();

  size_t limit_;
  std::vector<std::unique_ptr<CacheEntry>> entries_;
  CacheEntry overflow_;
  std::vector<int64_t> key_;
};

}  // namespace onnxkit::runtime
