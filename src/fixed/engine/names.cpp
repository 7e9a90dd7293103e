#include "fixed/engine/names.h"

#include <algorithm>

#include "fixed/conventions.h"

namespace onnxkit::fixed::exact {

std::string_view layer_prefix(std::string_view name) {
  const size_t end = name.rfind(kLayerSeparator);
  return end == std::string_view::npos ? std::string_view() : name.substr(0, end);
}

std::string_view local_part(std::string_view name, std::string_view layer) {
  if (layer.empty()) return name;
  if (layer_prefix(name) != layer) return {};
  return name.substr(layer.size() + kLayerSeparator.size());
}

std::string local_name(const Value& value, std::string_view layer) {
  const Node& node = *value.producer();
  const Node* difference =
      node.op().is("Div") && node.input(0) ? node.input(0)->producer() : nullptr;
  if (difference && difference->op().is("Sub") && difference->input(1)) {
    const std::string_view rest = local_part(difference->input(1)->name(), layer);
    if (rest.starts_with(kRemainderName)) {
      return std::string(kQuotientName).append(rest.substr(kRemainderName.size()));
    }
  }
  return std::string(local_part(value.name(), layer));
}

bool names_a_division(std::string_view local) {
  const size_t end = std::min(local.find('_'), local.size());
  const std::string_view stem = local.substr(0, end);
  return (stem == kDividendName || stem == kQuotientName || stem == kRemainderName) &&
         local.find_first_not_of("0123456789", end + 1) == std::string_view::npos;
}

}  // namespace onnxkit::fixed::exact
