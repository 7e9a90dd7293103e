#include "edits.h"

#include <charconv>

#include "foreign_tensor.h"
#include "ir/access.h"

namespace onnxkit::python {
namespace {

uint64_t current_epoch = 1;

std::vector<Ref<Tensor>>& renamed_tensors() {
  static auto* const tensors = new std::vector<Ref<Tensor>>;  // Python is gone by exit time.
  return *tensors;
}

}  // namespace

void replace_input(Node& node, size_t index, Value* value) {
  if (!node.device_configurations().empty() && node.input(index) != value)
    node.set_input(index, nullptr);
  node.set_input(index, value);
}

AutoNames& AutoNames::of(Graph& graph) {
  std::shared_ptr<void>& attachment = IrAccess::attachment(graph);
  if (!attachment) attachment = std::make_shared<AutoNames>();
  auto& names = *static_cast<AutoNames*>(attachment.get());
  if (std::exchange(names.epoch_, current_epoch) == current_epoch) return names;

  for (const Value* value : graph.inputs()) names.values_.note(value->name());
  for (const Value* value : graph.initializers()) names.values_.note(value->name());
  for (const Node* node = graph.first_node(); node; node = node->next()) {
    names.nodes_.note(node->name());
    for (const Value* value : node->outputs()) names.values_.note(value->name());
  }
  return names;
}

void AutoNames::invalidate_all() noexcept { ++current_epoch; }

void AutoNames::publish() {
  for (const Ref<Tensor>& tensor : std::exchange(renamed_tensors(), {})) publish_names(*tensor);
}

void AutoNames::admit(Value& value) {
  if (!value.has_name()) {
    value.set_name(values_.generate({}));
    if (value.const_value()) renamed_tensors().emplace_back(value.const_value());
  }
  values_.note(value.name());
}

void AutoNames::admit(Node& node) {
  const bool is_unnamed =
      !node.has_name() && !node.presence().was_decoded();  // Else it shows as "".
  if (is_unnamed) node.set_name(nodes_.generate(std::string(node.op().type()) + '_'));
  nodes_.note(node.name());
  for (Value* value : node.outputs()) admit(*value);
}

void AutoNames::Series::note(std::string_view name) {
  // The counter only rises, so only a name of this form with a number still to come can clash.
  if (!name.starts_with(prefix)) return;
  const std::string_view digits = name.substr(name.rfind('_') + 1);
  uint64_t number = 0;
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (parsed.ec == std::errc() && number >= next) taken.emplace(name);
}

std::string AutoNames::Series::generate(std::string_view infix) {
  while (true) {
    std::string name = std::string(prefix).append(infix) + std::to_string(next++);
    if (!taken.contains(name)) return name;
  }
}

}  // namespace onnxkit::python
