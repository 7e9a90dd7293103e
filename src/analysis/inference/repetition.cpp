#include "analysis/inference/repetition.h"

#include "onnxkit/support/limits.h"

namespace onnxkit {
namespace {

// Each of these takes about as long as a node does.
constexpr uint64_t kEdgesPerVisit = 8;
constexpr uint64_t kAttrItemsPerVisit = 16;
constexpr uint64_t kSizesPerVisit = 64;
constexpr uint64_t kWorkPerVisit = 128;

// So that all that is kept stays within about 256 MB.
constexpr uint64_t kKeptBytesPerVisit = 256;
// A size that is kept may have a symbol of its own.
constexpr uint64_t kBytesPerSize = 64;

uint64_t items_in(const Attr& attr) {
  if (!attr.has_value()) return 0;
  switch (attr.type()) {
    case AttrType::kString:
      return attr.as_string().size();
    case AttrType::kInts:
      return attr.as_ints().size();
    case AttrType::kFloats:
      return attr.as_floats().size();
    case AttrType::kStrings: {
      uint64_t items = 0;
      for (const std::string& text : attr.as_strings()) items += 4 + (text.size() / 8);
      return items;
    }
    case AttrType::kTensor:
    case AttrType::kSparseTensor:
      return attr.as_tensor().dims().size();
    default:
      return 0;
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as types are nested.
uint64_t sizes_in(const Fact& fact) noexcept {
  uint64_t count = (fact.shape ? fact.shape->size() : 0) + (fact.values ? fact.values->size() : 0);
  if (!fact.items) return count;
  for (const Fact& item : *fact.items) count += 2 + sizes_in(item);
  return count;
}

}  // namespace

bool Repetition::is_within_limit() const noexcept {
  return nodes_ + (kept_bytes_ / kKeptBytesPerVisit) < limits::kMaxRepeatedInferences;
}

void Repetition::count_nodes(uint64_t count) noexcept { nodes_ += count; }

void Repetition::count_visit(const Node& node, uint64_t weight) noexcept {
  nodes_ += weight + ((node.inputs().size() + node.outputs().size()) / kEdgesPerVisit);
}

void Repetition::count_attrs(std::span<Attr* const> attrs) {
  uint64_t items = attrs.size();
  for (const Attr* attr : attrs) items += items_in(*attr);
  nodes_ += items / kAttrItemsPerVisit;
}

void Repetition::count_work(uint64_t work) noexcept { nodes_ += work / kWorkPerVisit; }

void Repetition::count_fact(const Fact& fact, bool is_new) noexcept {
  if (is_new) {
    kept_bytes_ += sizeof(Fact) + (sizes_in(fact) * kBytesPerSize);
  } else {
    nodes_ += sizes_in(fact) / kSizesPerVisit;
  }
}

void Repetition::count_kept(const ShapeGap& gap) noexcept {
  kept_bytes_ += sizeof(gap) + gap.reason.size();
}

void Repetition::count_kept(const ShapeConflict& conflict) noexcept {
  kept_bytes_ +=
      sizeof(conflict) + conflict.message.size() + (conflict.calls.size() * sizeof(void*));
}

}  // namespace onnxkit
