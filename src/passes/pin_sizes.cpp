// x: float[batch,3], y: float[2*batch]   ->   x: float[4,3], y: float[8]

#include <algorithm>
#include <optional>
#include <set>

#include "onnxkit/ir/traversal.h"
#include "onnxkit/passes/shapes.h"
#include "passes/dim_writer.h"
#include "support/nearest_name.h"
#include "support/strings.h"

namespace onnxkit {
namespace {

bool names_a_size(const Dim& dim) noexcept { return dim.is_name() && !dim.is_unknown(); }

// Unknown unless the name reads as an expression.
Expr read_dim_name(std::string_view name) {
  try {
    return Expr::parse(name);
  } catch (const FormatError&) {
    return {};
  }
}

std::string suggest_among(std::string_view name, const std::vector<std::string_view>& names) {
  constexpr size_t kMaxListed = 8;
  const std::string_view nearest = nearest_name(name, names);
  if (!nearest.empty()) return strformat("; did you mean {}?", quote(nearest));
  std::string text;
  for (size_t i = 0; i < std::min(names.size(), kMaxListed); ++i) {
    text += (i == 0 ? "; the model has " : ", ") + quote(names[i]);
  }
  return names.size() > kMaxListed ? text + " and more" : text;
}

// Checks the pins against the inputs, and works out the size of each name. It changes nothing.
class PinPlan {
 public:
  PinPlan(const Graph& graph, const SizePins& pins) : graph_(graph), pins_(pins) {
    for (const Value* input : graph.inputs()) {
      if (!input->shape()) continue;
      for (const Dim& dim : input->shape()->dims()) {
        if (names_a_size(dim)) input_dims_.emplace(dim.name());
      }
    }
    for (const auto& [name, size] : pins.dims) {
      if (size < 0) throw ArgumentError(strformat("{} cannot have the size {}", quote(name), size));
      sizes_.emplace(name, size);
    }
    for (const auto& [name, sizes] : pins.input_shapes) pin_input(find_input(name), sizes);
    derive_input_dims();
  }

  /// Null if the input stays as it is.
  Ref<Shape> shape_of_input(const Value& input) const {
    const auto pinned = pins_.input_shapes.find(std::string(input.name()));
    const bool has_pin = pinned != pins_.input_shapes.end();
    if (!has_pin && !input.shape()) return nullptr;

    Ref<Shape> shape = input.shape() ? input.shape()->clone()
                                     : Shape::create(std::vector<Dim>(pinned->second.size()));
    for (size_t axis = 0; axis < shape->rank(); ++axis) {
      if (has_pin && pinned->second.at(axis) >= 0) {
        shape->set_dim(axis, pinned->second[axis]);
      } else if (names_a_size(shape->dim(axis))) {
        const auto size = sizes_.find(shape->dim(axis).name());
        if (size != sizes_.end()) shape->set_dim(axis, size->second);
      }
    }
    if (input.shape() && *shape == *input.shape()) return nullptr;
    require_default_fits(input, *shape);
    return shape;
  }

  /// What a name in another declaration becomes; nothing if no pin bears on it.
  std::optional<Expr> size_of(std::string_view name) const {
    const auto pinned = [&](std::string_view symbol) -> std::optional<Expr> {
      const auto found = sizes_.find(symbol);
      return found == sizes_.end() ? std::nullopt : std::optional<Expr>(found->second);
    };
    if (auto size = pinned(name)) return size;
    if (input_dims_.contains(name)) return std::nullopt;
    const Expr before = read_dim_name(name);
    if (before.is_unknown()) return std::nullopt;
    Expr after = before.substitute(pinned);
    return after == before ? std::nullopt : std::optional(std::move(after));
  }

 private:
  const Value& find_input(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const Value* input : graph_.inputs()) {
      if (input->name() == name) return *input;
      if (!input->is_initializer()) names.push_back(input->name());
    }
    throw ArgumentError(
        strformat("there is no input named {}{}", quote(name), suggest_among(name, names)));
  }

  void pin_input(const Value& input, const std::vector<int64_t>& sizes) {
    const auto refuse = [&](const std::string& reason) {
      return ArgumentError(strformat("input {} is {}, so {}", quote(input.name()),
                                     escape(to_string(input.type(), input.shape())), reason));
    };
    if (input.dtype() == DataType::kUndefined) throw refuse("it holds no tensor to give a shape");
    const Shape* shape = input.shape();
    if (!shape) return;
    if (shape->rank() != sizes.size()) {
      throw refuse(strformat("its rank cannot be {}", sizes.size()));
    }
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const Dim& dim = shape->dim(axis);
      if (sizes[axis] < 0) continue;
      if (dim.is_static() && dim.number() != sizes[axis]) {
        throw refuse(strformat("axis {} cannot have the size {}", axis, sizes[axis]));
      }
      if (!names_a_size(dim)) continue;
      const int64_t size = sizes_.emplace(dim.name(), sizes[axis]).first->second;
      if (size != sizes[axis]) {
        throw ArgumentError(strformat("{} is pinned to {}, and to {} by axis {} of input {}",
                                      quote(dim.name()), size, sizes[axis], axis,
                                      quote(input.name())));
      }
    }
  }

  // Gives "past + seq" a size once both have one, unless it has its own.
  void derive_input_dims() {
    std::set<std::string, std::less<>> used = input_dims_;
    for (const std::string& name : input_dims_) {
      const Expr expr = read_dim_name(name);
      const std::optional<int64_t> size = expr.is_number() ? std::nullopt : expr.evaluate(sizes_);
      if (!size) continue;
      for (std::string& symbol : expr.symbols()) used.insert(std::move(symbol));
      if (*size < 0 && !sizes_.contains(name)) {
        throw ArgumentError(strformat("the pins give {} the size {}", quote(name), *size));
      }
      sizes_.emplace(name, *size);
    }
    for (const auto& [name, size] : pins_.dims) {
      if (used.contains(name)) continue;
      throw ArgumentError(strformat("no input has a dimension named {}{}", quote(name),
                                    suggest_among(name, {input_dims_.begin(), input_dims_.end()})));
    }
  }

  static void require_default_fits(const Value& input, const Shape& shape) {
    const Tensor* tensor = input.is_initializer() ? input.const_value() : nullptr;
    const auto fits = [](const Dim& dim, int64_t size) {
      return !dim.is_static() || dim.number() == size;
    };
    if (tensor && !std::equal(shape.dims().begin(), shape.dims().end(), tensor->dims().begin(),
                              tensor->dims().end(), fits)) {
      throw ArgumentError(strformat("input {} has a default of shape {}, so it cannot be {}",
                                    quote(input.name()), dims_to_string(tensor->dims()),
                                    escape(to_string(shape))));
    }
  }

  const Graph& graph_;
  const SizePins& pins_;
  std::set<std::string, std::less<>> input_dims_;
  std::map<std::string, int64_t, std::less<>> sizes_;
};

// Puts the pinned sizes into every declaration but those of the model's inputs.
class PinSubstitution {
 public:
  PinSubstitution(const Model& model, const PinPlan& plan)
      : model_(model), plan_(plan), write_(model.graph()) {}

  size_t run() {
    for_each_graph(model_.graph(), [&](const Graph& graph) {
      for (Value* value : graph.inputs()) substitute(*value);
      for (Value* value : graph.initializers()) substitute(*value);
      for (const Node& node : graph) {
        for (Value* value : node.outputs()) substitute(*value);
      }
      for (Value* value : graph.outputs()) substitute(*value);
    });
    if (!edited_.empty()) correct();
    return changes_;
  }

 private:
  void substitute(Value& value) {
    if (!value.shape() || (value.is_graph_input() && value.graph() == &model_.graph())) return;
    bool is_copied = false;
    for (size_t axis = 0; axis < value.shape()->rank(); ++axis) {
      const Dim& dim = value.shape()->dim(axis);
      if (!names_a_size(dim)) continue;
      const auto [entry, is_new] = sizes_.try_emplace(std::string(dim.name()));
      if (is_new) entry->second = plan_.size_of(dim.name());
      if (!entry->second) continue;
      if (!is_copied) value.set_shape(value.shape()->clone());
      is_copied = true;
      value.shape()->set_dim(axis, write_(*entry->second));
      edited_.emplace_back(&value, axis);
    }
    changes_ += is_copied;
  }

  // Runtimes let a false name pass, such as "past + 1" for past + seq, but not a false number.
  void correct() {
    const ShapeAnalysis analysis(model_);
    DimWriter write(model_.graph(), analysis);
    for (const auto& [value, axis] : edited_) {
      const std::optional<Dims>& inferred = analysis[*value].shape;
      if (inferred && inferred->size() == value->shape()->rank() &&
          (*inferred)[axis].is_resolved()) {
        value->shape()->set_dim(axis, write.for_interface((*inferred)[axis]));
      }
    }
  }

  const Model& model_;
  const PinPlan& plan_;
  DimWriter write_;
  HashMap<std::string, std::optional<Expr>> sizes_;
  std::vector<std::pair<Value*, size_t>> edited_;
  size_t changes_ = 0;
};

}  // namespace

size_t pin_sizes(Model& model, const SizePins& pins) {
  if (pins.empty()) return 0;
  const PinPlan plan(model.graph(), pins);
  std::vector<std::pair<Value*, Ref<Shape>>> inputs;
  for (Value* input : model.graph().inputs()) {
    if (Ref<Shape> shape = plan.shape_of_input(*input)) inputs.emplace_back(input, shape);
  }
  for (auto& [input, shape] : inputs) input->set_shape(std::move(shape));
  return inputs.size() + PinSubstitution(model, plan).run();
}

}  // namespace onnxkit
