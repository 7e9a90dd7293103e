#include "fixed/description.h"

#include <charconv>
#include <map>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

constexpr int kMetadataVersion = 1;

std::string metadata_key(std::string_view name) { return strformat("{}.{}", kDomain, name); }

class DescriptionReader {
 public:
  explicit DescriptionReader(const Metadata& metadata) {
    for (const Metadata::Entry& entry : metadata) entries_[entry.key] = entry.value;
  }

  bool has(std::string_view name) const { return entries_.contains(metadata_key(name)); }

  std::string_view text(std::string_view name) const {
    const auto found = entries_.find(metadata_key(name));
    if (found != entries_.end()) return found->second;
    throw ArgumentError(strformat("{} is missing", quote(metadata_key(name))));
  }

  template <typename T>
  T number(std::string_view name) const {
    const std::string_view digits = text(name);
    const char* end = std::to_address(digits.end());
    T result = 0;
    const auto parsed = std::from_chars(std::to_address(digits.begin()), end, result);
    if (parsed.ec != std::errc() || parsed.ptr != end || result < 0) refuse(name);
    return result;
  }

  std::vector<RealPort> ports(std::span<Value* const> values, std::string_view side) const {
    std::vector<RealPort> result;
    for (const Value* value : values) {
      const std::string name = strformat("{}.{}", side, value->name());
      if (!has(name)) continue;
      const std::optional<DataType> dtype = parse_data_type(text(name));
      if (!dtype || !is_floating_point(*dtype)) refuse(name);
      result.push_back({std::string(value->name()), *dtype});
      const std::string mask = strformat("mask.{}", value->name());
      if (side == "input" && has(mask)) result.back().mask_limit = number<int64_t>(mask);
    }
    return result;
  }

  [[noreturn]] void refuse(std::string_view name) const {
    throw ArgumentError(strformat("{} cannot be {}", quote(metadata_key(name)), quote(text(name))));
  }

 private:
  std::map<std::string_view, std::string_view> entries_;
};

}  // namespace

std::optional<Description> read_description(const Model& model) {
  const DescriptionReader reader(model.metadata_props());
  if (!reader.has("version")) return std::nullopt;
  try {
    if (const int version = reader.number<int>("version"); version != kMetadataVersion) {
      throw FormatError(
          strformat("the model's fixed-point metadata is of version {}, and this "
                    "release of onnxkit reads version {}",
                    version, kMetadataVersion));
    }
    const Scheme scheme{reader.number<int64_t>("scale_base"), reader.number<int>("scale_exponent"),
                        parse_rounding_mode(reader.text("rounding")),
                        reader.number<int>("max_bits")};
    scheme.validate();
    if (reader.number<int64_t>("scale") != scheme.scale()) reader.refuse("scale");
    return Description{scheme, reader.number<int>("float_io") != 0,
                       reader.ports(model.graph().inputs(), "input"),
                       reader.ports(model.graph().outputs(), "output")};
  } catch (const ArgumentError& error) {
    throw FormatError(strformat("the model's fixed-point metadata is damaged: {}", error.what()));
  }
}

void write_description(Model& model, const Description& description) {
  const auto write = [&](std::string_view name, const auto& value) {
    model.mutable_metadata_props().set(metadata_key(name), strformat("{}", value));
  };
  const Scheme& scheme = description.scheme;
  write("version", kMetadataVersion);
  write("scale", scheme.scale());
  write("scale_base", scheme.base);
  write("scale_exponent", scheme.exponent);
  write("rounding", to_string(scheme.rounding));
  write("max_bits", scheme.max_bits);
  write("float_io", description.float_io ? 1 : 0);
  for (const RealPort& port : description.inputs) {
    write("input." + port.name, onnxkit::to_string(port.dtype));
    if (port.mask_limit) write("mask." + port.name, *port.mask_limit);
  }
  for (const RealPort& port : description.outputs) {
    write("output." + port.name, onnxkit::to_string(port.dtype));
  }
}

}  // namespace onnxkit::fixed
