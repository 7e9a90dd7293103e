#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/analysis/diff.h"
#include "onnxkit/ops/schema.h"
#include "support/hash_map.h"

// What is compared as text. Two of these texts are equal only if the things are.

namespace onnxkit::diffing {

struct Setting {
  std::string what;
  std::string text;
  /// Whether the model leaves it out.
  bool is_default = false;
};
using Settings = std::vector<Setting>;

/// Appends what differs, whatever the order. A default that the other side lacks is no difference:
/// that is an attribute which a later opset brought.
void compare_settings(Settings a, Settings b, std::vector<PropertyDiff>& differences);

/// In double quotes, with those inside it and backslashes marked.
std::string delimited(std::string_view text);
std::string type_text(const Type* type, const Shape* shape);
std::string type_text(const Tensor& tensor);
/// Tensors and graphs are only counted, since they are vertices of their own.
std::string attr_text(const Attr& attr);
void add_unknown_fields(const std::string& what, const std::string& fields, Settings& settings);

/// Knows what the operators of one model take for granted.
class OperatorDefaults {
 public:
  explicit OperatorDefaults(const Model& model);

  /// All about a node but its wiring, sorted. `importer` is the graph whose opsets apply.
  Settings settings_of(const Node& node, const Graph& importer) const;
  /// Without the optional ones that are omitted at the end.
  size_t input_count(const Node& node, const Graph& importer) const;

 private:
  const Schema* schema_of(const Node& node, const Graph& importer) const;
  void add_defaults(const Node& node, const Schema* schema, Settings& settings) const;

  const Model& model_;
  HashMap<OpId, const Function*, std::hash<OpId>> functions_;
};

}  // namespace onnxkit::diffing
