#include "format/safetensors/array_file.h"

#include <algorithm>
#include <map>

#include "format/errors.h"
#include "format/safetensors/header.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit::safetensors {
namespace {

Array read_array(const InputFile& file, const Entry& entry) {
  Array array = Array::allocate(entry.dtype, entry.dims);
  file.read(entry.offset, array.bytes());
  if (entry.dtype == DataType::kBool) {
    for (std::byte& flag : array.bytes()) flag = static_cast<std::byte>(flag != std::byte{0});
  }
  return array;
}

Entry entry_for_array(const NamedDatum& value) {
  const Array& array = value.datum.array;
  if (!is_key(value.name)) throw FormatError("safetensors does not allow that name; use .npz");
  if (value.datum.kind != Datum::Kind::kTensor || type_name(array.dtype()).empty() ||
      !size_of(array.dtype(), array.dims())) {
    throw FormatError(strformat("safetensors cannot hold {}; use .npz", describe(value.datum)));
  }
  return {value.name, array.dtype(), {array.dims().begin(), array.dims().end()}, array.byte_size()};
}

}  // namespace

std::vector<NamedDatum> read_arrays(const InputFile& file) {
  std::vector<NamedDatum> values;
  for (const Entry& entry : read_header(file)) {
    try {
      values.push_back({entry.name, read_array(file, entry)});
    } catch (const Error&) {
      rethrow_with_context("tensor " + quote(entry.name));
    }
  }
  return values;
}

void write_arrays(const std::vector<NamedDatum>& values, Sink& sink) {
  std::vector<Entry> entries;
  HashSet<std::string_view> names;
  for (const NamedDatum& value : values) {
    try {
      if (!names.insert(value.name).second) throw FormatError("another has the same name");
      entries.push_back(entry_for_array(value));
    } catch (const Error&) {
      rethrow_with_context("array " + quote(value.name));
    }
  }
  sink.write(to_bytes(lay_out(entries)));
  std::map<uint64_t, const Array*> by_offset;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].size != 0) by_offset[entries[i].offset] = &values[i].datum.array;
  }
  for (const auto& [offset, array] : by_offset) array->to_tensor()->storage()->write_to(sink);
}

}  // namespace onnxkit::safetensors
