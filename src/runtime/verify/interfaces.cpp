#include "runtime/verify/interfaces.h"

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "runtime/model_parts.h"
#include "support/hash_map.h"
#include "support/strings.h"

namespace onnxkit::runtime::verifying {
namespace {

using Ports = std::span<Value* const>;

// In rising order of weight.
enum class Change : uint8_t { kNone, kNarrower, kOther };

class InterfaceComparer {
 public:
  InterfaceComparison run(const Model& first, const Model& second) {
    compare_ports(feedable_inputs(first), feedable_inputs(second), true);
    compare_ports(first.graph().outputs(), second.graph().outputs(), false);
    return std::move(result_);
  }

 private:
  void compare_ports(Ports first, Ports second, bool are_inputs) {
    const std::string_view kind = are_inputs ? "input" : "output";
    HashMap<std::string_view, const Value*> in_first;
    HashMap<std::string_view, const Value*> in_second;
    for (const Value* port : first) in_first.emplace(port->name(), port);
    for (const Value* port : second) in_second.emplace(port->name(), port);

    const size_t known = result_.differences.size();
    for (const auto& [name, port] : in_first) {
      if (!in_second.contains(name)) differ("only the first model has {} {}", kind, quote(name));
    }
    for (const auto& [name, port] : in_second) {
      if (!in_first.contains(name)) differ("only the second model has {} {}", kind, quote(name));
    }
    if (result_.differences.size() == known &&
        !std::ranges::equal(first, second, {}, &Value::name, &Value::name)) {
      differ("the {}s are in another order", kind);
    }
    for (const auto& [name, port] : in_first) {
      const auto other = in_second.find(name);
      if (other == in_second.end()) continue;
      compare_declarations(*port, *other->second, are_inputs);
      if (are_inputs) compare_defaults(*port, *other->second);
    }
  }

  void compare_declarations(const Value& first, const Value& second, bool is_input) {
    Change change = shape_change(first.shape(), second.shape(), is_input);
    if (!first.type() && second.type()) change = std::max(change, Change::kNarrower);
    if (first.type() && !(second.type() && *first.type() == *second.type())) {
      change = Change::kOther;
    }
    if (change == Change::kNone) return;

    const std::string text = strformat("{} {} is {} in the first model and {} in the second",
                                       is_input ? "input" : "output", quote(first.name()),
                                       escape(to_string(first.type(), first.shape())),
                                       escape(to_string(second.type(), second.shape())));
    if (change == Change::kOther) {
      result_.differences.push_back(text);
    } else if (is_input && second.shape() && pin(first, *second.shape())) {
      result_.notes.push_back(text + ", so both are run at those sizes");
    } else {
      result_.notes.push_back(text);
    }
  }

  Change shape_change(const Shape* first, const Shape* second, bool is_input) const {
    if (!first) return second ? Change::kNarrower : Change::kNone;
    if (!second || first->rank() != second->rank()) return Change::kOther;
    Change change = Change::kNone;
    for (size_t axis = 0; axis < first->rank(); ++axis) {
      const Dim& a = first->dim(axis);
      const Dim& b = second->dim(axis);
      if (a == b || (a.is_unknown() && b.is_unknown())) continue;
      // A pin turns an output's "batch*seq" into "2*seq".
      const bool may_follow_pin = !is_input && !result_.pins.empty();
      const bool is_narrower =
          !a.is_static() && (b.is_static() || a.is_unknown() || may_follow_pin);
      change = std::max(change, is_narrower ? Change::kNarrower : Change::kOther);
    }
    return change;
  }

  // False if `shape` says no more of the sizes.
  bool pin(const Value& input, const Shape& shape) {
    std::vector<int64_t> sizes(shape.rank(), -1);
    bool says_more = !input.shape();
    for (size_t axis = 0; axis < shape.rank(); ++axis) {
      if (!shape.dim(axis).is_static()) continue;
      sizes[axis] = shape.dim(axis).number();
      says_more = says_more || !input.shape()->dim(axis).is_static();
    }
    if (says_more) result_.pins.input_shapes.emplace(input.name(), std::move(sizes));
    return says_more;
  }

  void compare_defaults(const Value& first, const Value& second) {
    const Tensor* a = first.is_initializer() ? first.const_value() : nullptr;
    const Tensor* b = second.is_initializer() ? second.const_value() : nullptr;
    if (a && b) {
      if (!same_content(*a, *b)) differ("input {} has another default", quote(first.name()));
    } else if (a || b) {
      differ("input {} has a default only in the {} model", quote(first.name()),
             a ? "first" : "second");
    }
  }

  template <typename... Args>
  void differ(fmt::format_string<const Args&...> pattern, const Args&... args) {
    result_.differences.push_back(strformat(pattern, args...));
  }

  InterfaceComparison result_;
};

}  // namespace

InterfaceComparison compare_interfaces(const Model& first, const Model& second) {
  return InterfaceComparer().run(first, second);
}

}  // namespace onnxkit::runtime::verifying
