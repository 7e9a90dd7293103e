#include "passes/fixed_ports.h"

#include <algorithm>
#include <array>

#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

constexpr std::string_view kFixedOutputKey = "onnxkit.fixed.output.";
constexpr std::array<std::string_view, 3> kFixedPortKeys{"onnxkit.fixed.input.",
                                                         "onnxkit.fixed.mask.", kFixedOutputKey};

std::span<Value* const> ports_under(std::string_view prefix, const Graph& graph) {
  return prefix == kFixedOutputKey ? graph.outputs() : graph.inputs();
}

std::string fixed_setting(const Model& model, std::string_view name) {
  const std::string* text = model.metadata_props().find(strformat("onnxkit.fixed.{}", name));
  return text ? *text : "";
}

}  // namespace

bool has_fixed_scheme(const Model& model) { return !fixed_setting(model, "version").empty(); }

void require_same_fixed_scheme(const Model& first, const Model& second) {
  if (!has_fixed_scheme(first) || !has_fixed_scheme(second)) return;
  for (const char* name : {"version", "scale", "scale_base", "rounding", "max_bits", "float_io"}) {
    const std::string a = fixed_setting(first, name);
    const std::string b = fixed_setting(second, name);
    if (a == b) continue;
    throw ArgumentError(strformat(
        "the fixed-point models differ in their {}, {} and {}; quantize them with the same options",
        name, quote(a), quote(b)));
  }
}

void FixedPorts::take_from(Model& model) {
  if (!has_fixed_scheme(model)) return;
  const Metadata entries = model.metadata_props();
  for (const Metadata::Entry& entry : entries) {
    for (const std::string_view prefix : kFixedPortKeys) {
      if (!entry.key.starts_with(prefix)) continue;
      const auto values = ports_under(prefix, model.graph());
      const auto found = std::ranges::find(values, entry.key.substr(prefix.size()), &Value::name);
      if (found != values.end()) ports_.push_back({prefix, Ref<Value>(*found), entry.value});
      model.mutable_metadata_props().erase(entry.key);
    }
  }
}

void FixedPorts::give_to(Model& model) const {
  for (const auto& [prefix, value, text] : ports_) {
    if (std::ranges::count(ports_under(prefix, model.graph()), value.get()) == 0) continue;
    model.mutable_metadata_props().set(strformat("{}{}", prefix, value->name()), text);
  }
}

}  // namespace onnxkit
