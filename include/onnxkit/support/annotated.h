#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace onnxkit {

/// Which fields a protobuf message spelled out. Protobuf tells a field that is absent from one that
/// holds its default value, and this is what lets a message be written back as it came.
class FieldPresence {
 public:
  /// False for something that was built in memory.
  bool was_decoded() const noexcept { return has(0); }
  bool has(uint32_t field) const noexcept { return field < 32 && ((bits_ >> field) & 1U) != 0; }
  void set_decoded() noexcept { set(0); }
  void set(uint32_t field) noexcept {
    if (field < 32) bits_ |= 1U << field;
  }

 private:
  uint32_t bits_ = 0;
};

/// What a message held beyond its meaning. Leave it alone, and it is written back.
struct Residue {
  FieldPresence presence;
  /// Fields from a newer ONNX, still encoded.
  std::string unknown_fields;
};

/// An ordered list of string pairs. A key that a file repeats stays repeated; the last one counts.
class Metadata {
 public:
  struct Entry {
    std::string key;
    std::string value;
    Residue residue;
  };

  bool empty() const noexcept { return entries_.empty(); }
  size_t size() const noexcept { return entries_.size(); }
  auto begin() const noexcept { return entries_.begin(); }
  auto end() const noexcept { return entries_.end(); }
  auto begin() noexcept { return entries_.begin(); }
  auto end() noexcept { return entries_.end(); }

  /// Null if the key is absent. Linear, as are set() and erase().
  const std::string* find(std::string_view key) const noexcept;
  void set(std::string_view key, std::string value);
  bool erase(std::string_view key);
  /// Adds an entry without looking for its key.
  void append(Entry entry) { entries_.push_back(std::move(entry)); }
  void clear() noexcept { entries_.clear(); }

 private:
  std::vector<Entry> entries_;
};

/// The doc string, metadata and residue of an object. Most have none, so they are kept out of line.
class Annotated {
 public:
  const std::optional<std::string>& doc_string() const noexcept { return notes().doc_string; }
  void set_doc_string(std::optional<std::string> text);

  const Metadata& metadata_props() const noexcept { return notes().metadata_props; }
  Metadata& mutable_metadata_props() { return mutable_notes().metadata_props; }

  /// Fields from a newer ONNX, still encoded.
  const std::string& unknown_fields() const noexcept { return notes().unknown_fields; }
  FieldPresence presence() const noexcept { return presence_; }
  void set_residue(Residue residue);

  /// Whether there is a doc string, metadata or an unknown field.
  bool has_annotations() const noexcept;
  /// Replaces all of the above with copies.
  void copy_annotations_from(const Annotated& other);

  Annotated(const Annotated&) = delete;
  Annotated& operator=(const Annotated&) = delete;

 protected:
  Annotated() = default;
  ~Annotated() = default;

 private:
  struct Notes {
    std::optional<std::string> doc_string;
    Metadata metadata_props;
    std::string unknown_fields;
  };

  const Notes& notes() const noexcept { return notes_ ? *notes_ : no_notes(); }
  Notes& mutable_notes();
  static const Notes& no_notes() noexcept;

  std::unique_ptr<Notes> notes_;
  FieldPresence presence_;
};

}  // namespace onnxkit
