#include "tensor/recipes/elementwise.h"

#include <algorithm>

#include "support/chunks.h"

namespace onnxkit {
namespace {

size_t float_width(DataType dtype) { return bit_width(dtype) / 8; }

// Whole elements, which a block of a concatenation need not be.
size_t whole_piece_bytes(const Storage& storage) { return piece_bytes(storage) / 8 * 8; }

// One operand is read straight into the result, and the other goes past it in pieces.
class Combined final : public Recipe {
 public:
  Combined(FloatOp op, DataType dtype, StoragePtr direct, StoragePtr other, bool direct_is_first,
           const ReadTraits& traits)
      : Recipe(direct->size(), float_width(dtype), traits),
        op_(op),
        dtype_(dtype),
        direct_(std::move(direct)),
        other_(std::move(other)),
        direct_is_first_(direct_is_first) {}

 private:
  void compute(uint64_t offset, MutableBytes out) const override {
    const bool reads_at_once = traits().block_bytes > 0;
    if (reads_at_once) direct_->read(offset, out);
    const size_t step = std::min(out.size(), other_ ? whole_piece_bytes(*other_) : kChunkBytes);
    const Scratch scratch(other_ ? step : 0);
    for (size_t done = 0; done < out.size(); done += step) {
      const MutableBytes piece = out.subspan(done, std::min(step, out.size() - done));
      if (!reads_at_once) direct_->read(offset + done, piece);
      if (other_) other_->read(offset + done, scratch.bytes().first(piece.size()));
      const std::byte* a = piece.data();
      const std::byte* b = other_ ? scratch.bytes().data() : a;
      if (!direct_is_first_) std::swap(a, b);
      apply_float_op(op_, dtype_, a, b, piece.data(), piece.size() / width());
    }
  }

  FloatOp op_;
  DataType dtype_;
  StoragePtr direct_;
  StoragePtr other_;
  bool direct_is_first_;
};

class Converted final : public Recipe {
 public:
  Converted(StoragePtr source, DataType from, DataType to, const ReadTraits& traits)
      : Recipe(source->size() / float_width(from) * float_width(to), float_width(to), traits),
        source_(std::move(source)),
        from_(from),
        to_(to) {}

 private:
  void compute(uint64_t offset, MutableBytes out) const override {
    const size_t source_width = float_width(from_);
    const size_t count = out.size() / width();
    const size_t step = std::min(count, piece_bytes(*source_) / source_width);
    const Scratch scratch(step * source_width);
    for (size_t done = 0; done < count; done += step) {
      const size_t now = std::min(step, count - done);
      source_->read(((offset / width()) + done) * source_width,
                    scratch.bytes().first(now * source_width));
      convert_floats(from_, scratch.bytes().data(), to_, out.data() + (done * width()), now);
    }
  }

  StoragePtr source_;
  DataType from_;
  DataType to_;
};

}  // namespace

StoragePtr combined(FloatOp op, DataType dtype, const StoragePtr& a, const StoragePtr& b) {
  StoragePtr direct = as_ingredient(a);
  StoragePtr other = b ? as_ingredient(b) : nullptr;
  const bool swaps = other && traits_of(*other).block_bytes > traits_of(*direct).block_bytes;
  if (swaps) std::swap(direct, other);
  ReadTraits traits = other ? traits_of(*other) : ReadTraits();
  if (traits.block_bytes > 0) ++traits.spare_blocks;
  traits.include(traits_of(*direct));
  ++traits.steps;
  return std::make_shared<Combined>(op, dtype, std::move(direct), std::move(other), !swaps, traits);
}

StoragePtr converted(const StoragePtr& source, DataType from, DataType to) {
  if (from == to) return source;
  StoragePtr ingredient = as_ingredient(source);
  ReadTraits traits = traits_of(*ingredient);
  ++traits.steps;
  if (traits.block_bytes > 0) {
    const uint64_t elements = std::max<uint64_t>(traits.block_bytes / float_width(from), 1);
    traits.block_bytes = std::min(elements * float_width(to), kLargestBlockBytes);
    ++traits.spare_blocks;
  }
  return std::make_shared<Converted>(std::move(ingredient), from, to, traits);
}

}  // namespace onnxkit
