#include "passes/rules/layout/pieces.h"

#include <limits>

#include "ops/arguments.h"
#include "passes/rules/layout/operators.h"

namespace onnxkit {
namespace {

constexpr uint64_t kMostPieceIndices = 4096;

Expr position_in(const Expr& index, const Expr& size, Rewriter& rewriter) {
  if (const auto number = index.number()) {
    if (*number >= std::numeric_limits<int32_t>::max()) return size;
    return *number < 0 ? index + size : index;
  }
  return rewriter.proves_at_least(index, 0) ? index : Expr();
}

std::optional<Piece> sliced_piece(const OpCall& call, Rewriter& rewriter) {
  const auto slices = slices_of(call);
  if (!slices) return std::nullopt;
  std::optional<Piece> piece;
  for (const AxisSlice& slice : *slices) {
    if (slice.step != 1) return std::nullopt;
    const Expr& size = (*call.shape(0))[slice.axis];
    const auto range = slice_range(slice, size);
    const Piece own = range ? Piece{slice.axis, range->first, range->first + range->count}
                            : Piece{slice.axis, position_in(slice.start, size, rewriter),
                                    position_in(slice.end, size, rewriter)};
    if (own.first == 0 && own.end == size) continue;
    if (piece || own.first.is_unknown() || own.end.is_unknown()) return std::nullopt;
    piece = own;
  }
  return piece;
}

std::optional<Piece> gathered_piece(const Node& node, Rewriter& rewriter) {
  const Tensor* tensor = rewriter.constant(node.input(1));
  if (!tensor || tensor->element_count() > kMostPieceIndices) return std::nullopt;
  const auto indices = rewriter.call(node).ints(1);
  if (!indices || indices->empty()) return std::nullopt;
  const size_t axis = axis_of(node, rewriter);
  const Expr& size = (*rewriter.shape(node.input(0)))[axis];
  const auto position = [&](int64_t index) { return index < 0 ? size + index : Expr(index); };
  Piece piece{axis, position(indices->front()), position(indices->front())};
  for (const int64_t index : *indices) {
    if (position(index) != piece.end) return std::nullopt;
    piece.end = piece.end + 1;
  }
  return piece;
}

}  // namespace

std::optional<Piece> piece_of(const Node& node, Rewriter& rewriter) {
  if (!rewriter.shape(node.input(0)) || !rewriter.shape(node.output())) return std::nullopt;
  if (node.op().is("Slice")) return sliced_piece(rewriter.call(node), rewriter);
  return node.op().is("Gather") ? gathered_piece(node, rewriter) : std::nullopt;
}

}  // namespace onnxkit
