#include "ops/default_attr.h"

namespace onnxkit {

Ref<Attr> default_attr(const AttrSpec& spec) {
  const AttrSpec::Default* value = &spec.default_value;
  if (const auto* one = std::get_if<int64_t>(value)) return Attr::of_int(spec.name, *one);
  if (const auto* one = std::get_if<double>(value)) return Attr::of_float(spec.name, *one);
  if (const auto* one = std::get_if<std::string>(value)) return Attr::of_string(spec.name, *one);
  if (const auto* list = std::get_if<std::vector<int64_t>>(value)) {
    return Attr::of_ints(spec.name, *list);
  }
  if (const auto* list = std::get_if<std::vector<double>>(value)) {
    return Attr::of_floats(spec.name, *list);
  }
  if (const auto* list = std::get_if<std::vector<std::string>>(value)) {
    return Attr::of_strings(spec.name, *list);
  }
  return nullptr;
}

}  // namespace onnxkit
