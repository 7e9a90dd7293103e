// What is no tensor is a marker and its items. The marker, under the value's own name, is a scalar
// with one field that is named for the kind and holds the count. Item i of "x" is named "x[i]".

#include "format/arrays/npz.h"

#include <array>

#include "format/arrays/npy.h"
#include "format/arrays/zip.h"
#include "format/errors.h"
#include "support/hash_map.h"
#include "support/nesting.h"

namespace onnxkit::arrays {
namespace {

constexpr std::string_view kMemberSuffix = ".npy";
// In the order of Datum::Kind.
constexpr std::array<std::string_view, 4> kMarkerFields = {"none", "", "sequence", "map"};

std::string item_name(std::string_view name, uint64_t index) {
  return strformat("{}[{}]", name, index);
}

class NpzReader {
 public:
  explicit NpzReader(const InputFile& file) : file_(file), allowance_(file.size()) {}

  std::vector<NamedDatum> read() {
    for (const ZipMember& member : list_zip(file_)) {
      try {
        add(member);
      } catch (const Error&) {
        rethrow_with_context("member " + quote(member.name));
      }
    }
    for (const auto& [name, entry] : entries_) {
      for (int64_t i = 0; i < entry.item_count; ++i) {
        const auto item = entries_.find(item_name(name, i));
        if (item == entries_.end()) throw FormatError(quote(item_name(name, i)) + " is missing");
        item->second.is_item = true;
      }
    }
    std::vector<NamedDatum> values;
    for (const auto& [name, entry] : entries_) {
      if (!entry.is_item) values.push_back({name, assemble(name, 0)});
    }
    return values;
  }

 private:
  struct Entry {
    Datum datum;
    int64_t item_count = 0;
    bool is_item = false;
  };

  void add(const ZipMember& member) {
    const std::unique_ptr<ByteStream> in = open_zip_member(file_, member);
    const uint64_t size = in->remaining();
    NpyHeader header = read_npy_header(*in);
    allowance_.take(size - in->remaining() + header.shape.size() * sizeof(int64_t));
    const auto* const marker = std::ranges::find(kMarkerFields, header.field);
    Entry entry;
    if (header.field.empty() || marker == kMarkerFields.end()) {
      entry.datum = read_npy_elements(header, *in, allowance_);
    } else {
      header.field.clear();
      const Array count = read_npy_elements(header, *in, allowance_);
      const bool is_count = count.dtype() == DataType::kInt64 && count.dims().empty();
      entry.item_count = is_count ? count.values<int64_t>().front() : -1;
      entry.datum.kind = static_cast<Datum::Kind>(marker - kMarkerFields.begin());
      if (entry.item_count < 0 || (*marker == "none" && entry.item_count != 0) ||
          (*marker == "map" && entry.item_count != 2)) {
        throw FormatError(strformat("it does not hold the count of a {}", *marker));
      }
    }
    std::string name = member.name;
    if (name.ends_with(kMemberSuffix)) name.resize(name.size() - kMemberSuffix.size());
    if (!entries_.emplace(std::move(name), std::move(entry)).second) {
      throw FormatError("another has the same name");
    }
  }

  Datum assemble(const std::string& name, size_t depth) const {
    check_nesting(depth, "sequences");
    const Entry& entry = entries_.at(name);
    Datum datum = entry.datum;
    for (int64_t i = 0; i < entry.item_count; ++i) {
      datum.items.push_back(assemble(item_name(name, i), depth + 1));
    }
    if (datum.kind != Datum::Kind::kMap) return datum;
    return Datum::map(datum.items[0].array, datum.items[1].array);
  }

  const InputFile& file_;
  Allowance allowance_;
  HashMap<std::string, Entry> entries_;
};

void write_members(ZipWriter& zip, HashSet<std::string>& names, const std::string& name,
                   const Datum& datum, size_t depth) {
  check_nesting(depth, "sequences");
  try {
    if (!names.insert(name).second) throw FormatError("another has the same name");
    const bool is_tensor = datum.kind == Datum::Kind::kTensor;
    NpyParts parts = encode_npy(
        is_tensor ? datum.array : Array::from_values<int64_t>({}, {std::ssize(datum.items)}));
    if (!is_tensor) parts.header.field = kMarkerFields.at(static_cast<size_t>(datum.kind));
    zip.add(name + std::string(kMemberSuffix),
            {to_bytes(encode_npy_header(parts.header)), parts.elements.bytes});
  } catch (const Error&) {
    rethrow_with_context("array " + quote(name));
  }
  for (size_t i = 0; i < datum.items.size(); ++i) {
    write_members(zip, names, item_name(name, i), datum.items[i], depth + 1);
  }
}

}  // namespace

std::vector<NamedDatum> read_npz(const InputFile& file) { return NpzReader(file).read(); }

void write_npz(const std::vector<NamedDatum>& values, Sink& sink) {
  ZipWriter zip(sink);
  HashSet<std::string> names;
  for (const NamedDatum& value : values) write_members(zip, names, value.name, value.datum, 0);
  zip.finish();
}

}  // namespace onnxkit::arrays
