#include "tensor/recipes/concat.h"

#include <algorithm>
#include <vector>

#include "support/chunks.h"

namespace onnxkit {
namespace {

// The kernel copies a smaller range of a file no faster than it is read and written.
constexpr uint64_t kSmallestCopiedPart = 64 << 10;

struct ConcatPart {
  StoragePtr storage;
  // The bytes that it fills in each row.
  uint64_t start;
  uint64_t length;
};

class Concatenated final : public Recipe {
 public:
  Concatenated(std::vector<ConcatPart> parts, uint64_t rows, uint64_t row_bytes,
               const ReadTraits& traits)
      : Recipe(rows * row_bytes, 1, traits), parts_(std::move(parts)), row_bytes_(row_bytes) {}

  bool is_plain_copy() const noexcept override {
    return size() == row_bytes_ && size() >= parts_.size() * kSmallestCopiedPart &&
           std::ranges::all_of(parts_, [](const ConcatPart& part) {
             const Recipe* recipe = Recipe::of(*part.storage);
             return !recipe || recipe->is_plain_copy();
           });
  }

  void write_to(Sink& sink) const override {
    if (!is_plain_copy()) return Recipe::write_to(sink);
    for (const ConcatPart& part : parts_) part.storage->write_to(sink);
  }

 private:
  void compute(uint64_t offset, MutableBytes out) const override {
    if (out.size() > row_bytes_) {
      for (const ConcatPart& part : parts_) spread(part, offset, out);
      return;
    }
    while (!out.empty()) {
      const uint64_t column = offset % row_bytes_;
      const ConcatPart& part = *--std::ranges::upper_bound(parts_, column, {}, &ConcatPart::start);
      const size_t size = std::min<uint64_t>(out.size(), part.start + part.length - column);
      part.storage->read(bytes_before(part, offset), out.first(size));
      offset += size;
      out = out.subspan(size);
    }
  }

  // How much of a part comes before an offset of the whole.
  uint64_t bytes_before(const ConcatPart& part, uint64_t offset) const {
    const uint64_t column = std::clamp(offset % row_bytes_, part.start, part.start + part.length);
    return (offset / row_bytes_ * part.length) + column - part.start;
  }

  // What a range takes from a part is in one piece there, however many rows it goes to.
  void spread(const ConcatPart& part, uint64_t offset, MutableBytes out) const {
    uint64_t next = bytes_before(part, offset);
    const uint64_t end = bytes_before(part, offset + out.size());
    const Scratch scratch(std::min<uint64_t>(end - next, piece_bytes(*part.storage)));
    while (next < end) {
      MutableBytes piece = scratch.bytes().first(std::min(end - next, scratch.bytes().size()));
      part.storage->read(next, piece);
      uint64_t row_start = (next / part.length * row_bytes_) + part.start;
      uint64_t column = next % part.length;
      next += piece.size();
      for (; !piece.empty(); row_start += row_bytes_, column = 0) {
        const size_t size = std::min<uint64_t>(piece.size(), part.length - column);
        std::copy_n(piece.data(), size, out.data() + (row_start + column - offset));
        piece = piece.subspan(size);
      }
    }
  }

  std::vector<ConcatPart> parts_;
  uint64_t row_bytes_;
};

}  // namespace

StoragePtr concatenated(Span<StoragePtr> parts, uint64_t rows) {
  std::vector<ConcatPart> placed;
  ReadTraits traits{.steps = 1};
  uint64_t row_bytes = 0;
  uint64_t joint_block = 0;
  for (const StoragePtr& part : parts) {
    if (part->size() == 0) continue;
    placed.push_back({as_ingredient(part), row_bytes, part->size() / rows});
    row_bytes += placed.back().length;
    const ReadTraits own = traits_of(*placed.back().storage);
    traits.include(own);
    joint_block += own.block_bytes;
  }
  if (placed.size() == 1) return placed.front().storage;
  if (rows > 1 && joint_block > 0) {
    // Each block takes something from every part.
    traits.block_bytes = std::min(joint_block, kLargestBlockBytes / 2);
    ++traits.spare_blocks;
  }
  return std::make_shared<Concatenated>(std::move(placed), rows, row_bytes, traits);
}

}  // namespace onnxkit
