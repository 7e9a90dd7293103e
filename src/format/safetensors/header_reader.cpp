#include <algorithm>
#include <nlohmann/json.hpp>

#include "format/arrays/byte_stream.h"
#include "format/safetensors/header.h"
#include "onnxkit/support/limits.h"
#include "support/endian.h"
#include "support/hash_map.h"

namespace onnxkit::safetensors {
namespace {

// Takes the JSON as events, so that nothing is kept of a header but its entries. Their offsets are
// from the end of the header.
class HeaderEvents final : public nlohmann::json::json_sax_t {
 public:
  std::vector<Entry> take_entries() { return std::move(entries_); }

  bool start_object(size_t /*size*/) override {
    expect(place_ == Place::kOutside || place_ == Place::kTop);
    if (place_ == Place::kOutside) return move_to(Place::kTop);
    fields_.clear();
    offsets_.clear();
    entry_ = {.name = name_};
    return move_to(name_ == kMetadataKey ? Place::kMetadata : Place::kEntry);
  }

  bool end_object() override {
    if (place_ == Place::kEntry) finish_entry();
    return move_to(place_ == Place::kTop ? Place::kOutside : Place::kTop);
  }

  bool key(std::string& text) override {
    const bool is_name = place_ == Place::kTop;
    (is_name ? name_ : field_) = text;
    if (!(is_name ? names_ : fields_).insert(text).second) {
      throw FormatError(strformat("its header has {} twice", quote(text)));
    }
    return true;
  }

  bool start_array(size_t /*size*/) override {
    expect(place_ == Place::kEntry && (field_ == "shape" || field_ == "data_offsets"));
    return move_to(Place::kList);
  }

  bool end_array() override { return move_to(Place::kEntry); }

  bool number_unsigned(uint64_t number) override {
    expect(place_ == Place::kList && number <= uint64_t{INT64_MAX});
    (field_ == "shape" ? entry_.dims : offsets_).push_back(static_cast<int64_t>(number));
    return true;
  }

  bool string(std::string& text) override {
    if (place_ == Place::kMetadata) return true;
    expect(place_ == Place::kEntry && field_ == "dtype");
    const std::optional<DataType> dtype = type_named(text);
    if (!dtype) refuse("has the unknown type " + quote(text));
    entry_.dtype = *dtype;
    return true;
  }

  bool null() override { return expect(place_ == Place::kTop && name_ == kMetadataKey); }
  bool boolean(bool /*value*/) override { return expect(false); }
  bool number_integer(int64_t /*negative*/) override { return expect(false); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return expect(false);
  }
  bool binary(binary_t& /*value*/) override { return expect(false); }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw FormatError(strformat("its header is not JSON in UTF-8, at byte {} of it", position));
  }

 private:
  enum class Place : uint8_t { kOutside, kTop, kMetadata, kEntry, kList };

  bool move_to(Place place) {
    place_ = place;
    return true;
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw FormatError(strformat("{} in its header {}", quote(name_), fault));
  }

  bool expect(bool holds) const {
    if (holds) return true;
    if (place_ == Place::kOutside) throw FormatError("its header is not a JSON object");
    refuse(place_ == Place::kTop ? "is not an object" : "has an invalid " + quote(field_));
  }

  void finish_entry() {
    if (fields_.size() != 3) refuse("lacks one of dtype, shape and data_offsets");
    if (offsets_.size() != 2 || offsets_[0] > offsets_[1]) refuse("has an invalid 'data_offsets'");
    entry_.offset = static_cast<uint64_t>(offsets_[0]);
    entry_.size = static_cast<uint64_t>(offsets_[1] - offsets_[0]);
    if (size_of(entry_.dtype, entry_.dims) != entry_.size) {
      refuse(strformat("has {} bytes, which do not fit its type and shape", entry_.size));
    }
    entries_.push_back(std::move(entry_));
  }

  Place place_ = Place::kOutside;
  std::string name_;
  std::string field_;
  HashSet<std::string> names_;
  HashSet<std::string> fields_;
  Entry entry_;
  std::vector<int64_t> offsets_;
  std::vector<Entry> entries_;
};

void require_tiling(const std::vector<Entry>& entries, uint64_t size) {
  std::vector<const Entry*> order;
  order.reserve(entries.size());
  for (const Entry& entry : entries) order.push_back(&entry);
  std::ranges::stable_sort(
      order, {}, [](const Entry* entry) { return std::pair(entry->offset, entry->size); });
  uint64_t end = 0;
  for (const Entry* entry : order) {
    if (entry->offset != end) {
      throw FormatError(strformat("tensor {} {}", quote(entry->name),
                                  entry->offset < end ? "overlaps another" : "follows a gap"));
    }
    end += entry->size;
  }
  if (end > size) throw FormatError("it is truncated");
  if (end < size) throw FormatError("it has bytes that belong to no tensor");
}

}  // namespace

std::vector<Entry> read_header(const InputFile& file) {
  arrays::FileStream in(file, 0, file.size());
  const uint64_t length = load_little_endian(to_bytes(in.read_text(kLengthBytes)));
  if (length > in.remaining()) throw FormatError("it is truncated, or not a safetensors file");
  if (length > limits::kMaxSafetensorsHeader) {
    throw LimitError(
        strformat("its header is longer than {} bytes", limits::kMaxSafetensorsHeader));
  }
  const std::string text = in.read_text(length);
  // The parser would take one for the end of the text.
  if (text.find('\0') != std::string::npos) throw FormatError("its header holds a zero byte");
  HeaderEvents events;
  nlohmann::json::sax_parse(text, &events);
  std::vector<Entry> entries = events.take_entries();
  require_tiling(entries, in.remaining());
  for (Entry& entry : entries) entry.offset += kLengthBytes + length;
  return entries;
}

}  // namespace onnxkit::safetensors
