// A Pad becomes the `pads` of the window that slides over its result.

#include <cmath>

#include "ops/arguments.h"
#include "ops/window.h"
#include "passes/rules/building.h"
#include "passes/rules/fusion/rules.h"

namespace onnxkit::fusion {
namespace {

constexpr int64_t kWidestPadding = int64_t{1} << 30;

struct Padding {
  Value* x;
  double fill;
  /// With the Pad's amounts added to its own.
  Window window;
  bool was_padded = false;
};

// The Pad may have other readers, since no work is repeated.
std::optional<Padding> padding_before(const Node& node, Rewriter& rewriter) {
  const Node* pad = rewriter.producer(node.input(0), "Pad");
  if (!pad || rewriter.call(*pad).string_attr("mode") != "constant") return std::nullopt;
  const auto fill = padding_value(*pad, rewriter);
  const auto amounts = pads_of(rewriter.call(*pad));
  const size_t rank = amounts ? amounts->size() / 2 : 0;
  if (!fill || rank < 3) return std::nullopt;
  Padding padding{pad->input(0), *fill, read_window(rewriter.call(node), rank - 2)};
  if (padding.window.is_same()) return std::nullopt;
  for (size_t i = 0; i < amounts->size(); ++i) {
    const int64_t amount = (*amounts)[i].number().value_or(-1);
    const size_t axis = i % rank;
    if (amount < 0 || amount > (axis < 2 ? 0 : kWidestPadding)) return std::nullopt;
    if (axis < 2) continue;
    WindowAxis& along = padding.window.axes[axis - 2];
    int64_t& own = i < rank ? along.pad_begin : along.pad_end;
    if (own > kWidestPadding) return std::nullopt;
    padding.was_padded |= own != 0;
    own += amount;
  }
  return padding;
}

bool take_padding(const Node& node, const Padding& padding, std::vector<Ref<Attr>> attrs,
                  Rewriter& rewriter) {
  std::vector<int64_t> pads;
  pads.reserve(2 * padding.window.axes.size());
  for (const WindowAxis& axis : padding.window.axes) pads.push_back(axis.pad_begin);
  for (const WindowAxis& axis : padding.window.axes) pads.push_back(axis.pad_end);
  attrs.push_back(Attr::of_ints("pads", std::move(pads)));
  if (node.find_attr("auto_pad")) attrs.push_back(Attr::of_string("auto_pad", "NOTSET"));
  std::vector<Value*> inputs = inputs_of(node);
  inputs[0] = padding.x;
  return rewriter.update(node, inputs, attrs);
}

bool is_never_negative(const Value* value, Rewriter& rewriter) {
  const Node* node = rewriter.producer(value);
  if (!node) return false;
  const OpId op = node->op();
  if (!op.is("Clip")) {
    return op.is("Relu") || op.is("Abs") || op.is("Sigmoid") || op.is("HardSigmoid");
  }
  const auto bound = [&](size_t index, std::string_view name, double fallback) {
    return node->input(index) ? uniform_value(node->input(index), rewriter).value_or(-1)
                              : rewriter.call(*node).float_attr(name, fallback);
  };
  return bound(1, "min", -1) >= 0 && bound(2, "max", 1) >= 0;
}

// Whether each window holds a real element, and the count of windows stays. ONNX Runtime also
// refuses to pool an empty image, and ceil_mode drops a window that starts in `pads`.
bool pools_alike(const Node& pool, const Padding& padding, Rewriter& rewriter) {
  const bool rounds_up = rewriter.call(pool).int_attr("ceil_mode", 0) != 0;
  const Dims& dims = *rewriter.shape(padding.x);
  for (size_t i = 0; i < padding.window.axes.size(); ++i) {
    const WindowAxis& axis = padding.window.axes[i];
    const int64_t kernel = axis.kernel.number().value_or(0);
    if (axis.pad_begin >= kernel || axis.pad_end >= kernel || axis.dilation != 1 ||
        (rounds_up && axis.stride != 1) || !rewriter.proves_at_least(dims[i + 2], 1)) {
      return false;
    }
  }
  return true;
}

}  // namespace

// Conv(Pad(x, 0), w) -> Conv<pads>(x, w)
bool fuse_pad_into_conv(const Node& node, Rewriter& rewriter) {
  const auto padding = padding_before(node, rewriter);
  return padding && padding->fill == 0 && take_padding(node, *padding, {}, rewriter);
}

// AveragePool(Pad(x, 0)) -> AveragePool<pads, count_include_pad = 1>(x)
// MaxPool(Pad(x, -inf)) -> MaxPool<pads>(x)
//
// A MaxPool ignores its own padding, so what was filled in must never be the largest. Its indices
// would count from another corner.
bool fuse_pad_into_pool(const Node& node, Rewriter& rewriter) {
  const auto padding = padding_before(node, rewriter);
  if (!padding || node.outputs().size() != 1 || !pools_alike(node, *padding, rewriter)) {
    return false;
  }
  const double fill = padding->fill;
  if (node.op().is("MaxPool")) {
    return fill <= 0 && (std::isinf(fill) || is_never_negative(padding->x, rewriter)) &&
           take_padding(node, *padding, {}, rewriter);
  }
  const bool counts_all =
      !padding->was_padded || rewriter.call(node).int_attr("count_include_pad") != 0;
  return fill == 0 && counts_all &&
         take_padding(node, *padding, {Attr::of_int("count_include_pad", 1)}, rewriter);
}

}  // namespace onnxkit::fusion
