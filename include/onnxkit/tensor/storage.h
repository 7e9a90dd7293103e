#pragma once

#include <cstdint>
#include <memory>

#include "onnxkit/support/sink.h"
#include "onnxkit/support/span.h"

namespace onnxkit {

/// Where a tensor's bytes come from. Derive from it to supply or compute them on demand.
///
/// The bytes are laid out as in `raw_data` on every host: row-major, little-endian, and with
/// elements narrower than a byte packed from the lowest bit up. They never change, and the
/// methods may be called from several threads at once. Create it with std::make_shared.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  explicit Storage(uint64_t size) noexcept : size_(size) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  uint64_t size() const noexcept { return size_; }

  /// Fills `out` from `offset` on. The range lies within size().
  virtual void read(uint64_t offset, MutableBytes out) const = 0;

  /// Streams all the bytes. By default they are read in small pieces.
  virtual void write_to(Sink& sink) const;

  /// All the bytes in memory, without a copy if they are there already.
  virtual Buffer load() const;

  /// The same bytes in a form for which read() costs only what it returns. That is this object,
  /// unless each read() has to start from the beginning. Hold the result no longer than needed.
  virtual std::shared_ptr<const Storage> for_random_access() const { return shared_from_this(); }

 private:
  friend class Recipe;

  uint64_t size_;
  bool is_recipe_ = false;
};

}  // namespace onnxkit
