#pragma once

#include <cstddef>
#include <vector>

namespace onnxkit::precision {

/// Puts each vertex on the side of the source or of the sink, so that as few nets as possible have
/// vertices on both.
class MinimumCut {
 public:
  static constexpr size_t kSource = 0;
  static constexpr size_t kSink = 1;

  size_t add_vertex();
  void add_net(std::vector<size_t> vertices);

  /// For each vertex, whether it is with the source. Ties go to the sink.
  std::vector<bool> solve();

 private:
  // An edge at an even position is followed by its reverse.
  struct Edge {
    size_t to;
    size_t capacity;
  };

  void connect(size_t from, size_t to, size_t capacity);
  bool augment(size_t first_edge, std::vector<bool>& seen);

  std::vector<Edge> edges_;
  std::vector<std::vector<size_t>> leaving_ = {{}, {}};
};

}  // namespace onnxkit::precision
