#include "cli/size_options.h"

#include "support/strings.h"

namespace onnxkit::cli {
namespace {

std::vector<int64_t> parse_input_shape(std::string_view text) {
  std::vector<int64_t> sizes;
  for (const std::string_view item : split_items(text)) {
    sizes.push_back(item == "?" || item == "-1" ? -1 : parse_int64(item));
  }
  return sizes;
}

// The name may hold the separator, as "x:0" does, so the last one counts.
template <typename T>
void add_pin(std::map<std::string, T>& pins, const std::string& text, char separator,
             std::string_view example, T (*parse)(std::string_view)) {
  const size_t at = text.rfind(separator);
  if (at == std::string::npos || at == 0) {
    throw UsageError(strformat("{} is not of the form {}", quote(text), example));
  }
  const T value = parse(std::string_view(text).substr(at + 1));
  const auto& [name, kept] = *pins.emplace(text.substr(0, at), value).first;
  if (kept != value) throw UsageError(quote(name) + " is given twice, with different sizes");
}

}  // namespace

void add_dim_size(std::map<std::string, int64_t>& sizes, const std::string& text) {
  add_pin(sizes, text, '=', "batch=1", parse_int64);
}

void declare_pins(Arguments& arguments, SizePins& pins) {
  arguments.section("SIZES");
  arguments.repeated("--input-shape", "NAME:A,B", "Pin an input's shape; ? leaves an axis as it is",
                     [&pins](const std::string& text) {
                       add_pin(pins.input_shapes, text, ':', "x:1,3,224,224", parse_input_shape);
                     });
  arguments.repeated("--dim", "NAME=N", "Pin every dimension of this name",
                     [&pins](const std::string& text) { add_dim_size(pins.dims, text); });
}

Model& load_pinned(ModelInput& input, const SizePins& pins) {
  Model& model = input.load();
  try {
    pin_sizes(model, pins);
  } catch (const ArgumentError& error) {
    throw ArgumentError(strformat("cannot pin the sizes of {}: {}",
                                  quote(input.file().path.native()), error.what()));
  }
  return model;
}

}  // namespace onnxkit::cli
