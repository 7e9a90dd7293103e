#include "shape_rules.h"

#include "define.h"
#include "gil.h"
#include "onnxkit/ops/shape_context.h"
#include "onnxkit/support/limits.h"
#include "ops/default_attr.h"
#include "sizes.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

// What is behind a ShapeContext of Python, which can outlive the native one. Converting an argument
// may let the rule return on another thread, so context() comes after that.
struct RuleCall {
  ShapeContext& context() const {
    const std::shared_ptr<ShapeContext> open = lease.lock();
    if (!open) throw std::runtime_error("a ShapeContext works only until its rule returns");
    return *open;
  }

  std::weak_ptr<ShapeContext> lease;
};

void run_rule(OpId op, int64_t since_version, ShapeContext& context) {
  const nb::gil_scoped_acquire gil;
  const std::shared_ptr<ShapeContext> lease(&context, [](ShapeContext* /*borrowed*/) {});
  const nb::object run = registered(Registered::kRuleBridge).attr("run");
  const nb::tuple arguments = nb::make_tuple(to_python(op), since_version, RuleCall{lease});
  PyObject* result = ParkOnUnwind().call(run, arguments);
  try {
    checked(result);
  } catch (const nb::python_error& error) {
    if (!error.matches(own_error("ShapeError"))) throw;
    throw ShapeError(escape(as_text(nb::str(error.value()))));
  }
}

nb::object input_shape(const RuleCall& call, nb::handle number, nb::handle rank) {
  const size_t index = as_count(number);
  if (rank.is_none()) {
    const Dims* shape = call.context().shape(index);
    return shape ? sizes_to_python(*shape) : nb::none();
  }
  const size_t count = as_count(rank);
  if (count > limits::kMaxInferredRank) {
    throw ArgumentError(strformat("inference follows ranks up to {}", limits::kMaxInferredRank));
  }
  return sizes_to_python(call.context().shape_of_rank(index, count));
}

nb::object attr_or_default(const RuleCall& call, nb::handle text) {
  const std::string name = as_text(text);
  const ShapeContext& context = call.context();
  const AttrSpec* spec = context.schema() ? context.schema()->find_attr(name) : nullptr;
  const Attr* attr = context.attr(name);
  if (attr && spec && (attr->type() != spec->type || !attr->has_value())) {
    throw ShapeError(
        strformat("attribute {} must be of type {}", quote(name), to_string(spec->type)));
  }
  if (attr || !spec) return to_python(attr);
  if (spec->is_required) throw ShapeError(strformat("attribute {} is missing", quote(name)));
  return to_python(default_attr(*spec));
}

void set_rule_output(const RuleCall& call, nb::handle number, nb::handle sizes, nb::handle type) {
  const size_t index = as_count(number);
  const DataType dtype = as_dtype(type);
  std::optional<Dims> shape;
  if (!sizes.is_none()) shape = as_sizes(sizes);
  if (shape && shape->size() > limits::kMaxInferredRank) shape.reset();
  Fact& output = call.context().output(index);
  output.shape = std::move(shape);
  if (dtype != DataType::kUndefined) output.dtype = dtype;
}

// `Member` takes two sizes and what they are called.
template <auto Member>
nb::object requirement(const RuleCall& call, nb::handle first, nb::handle second, nb::handle name) {
  const Expr a = as_size(first);
  const Expr b = as_size(second);
  const std::string what = escape(as_text(name));
  if constexpr (std::is_void_v<decltype((call.context().*Member)(a, b, what))>) {
    (call.context().*Member)(a, b, what);
    return nb::none();
  } else {
    return size_to_python((call.context().*Member)(a, b, what));
  }
}

void add_input_queries(nb::class_<RuleCall>& type) {
  type.def("has_input", [](const RuleCall& call, nb::handle number) {
    const size_t index = as_count(number);
    return call.context().has_input(index);
  });
  type.def("dtype", [](const RuleCall& call, nb::handle number) {
    const size_t index = as_count(number);
    return to_python(call.context().dtype(index));
  });
  type.def("shape", input_shape, nb::arg(), nb::arg().none());
  type.def("elements", [](const RuleCall& call, nb::handle number) {
    const size_t index = as_count(number);
    const auto elements = call.context().elements(index);
    return elements ? sizes_to_python(*elements) : nb::none();
  });
  type.def("floats", [](const RuleCall& call, nb::handle number) {
    const size_t index = as_count(number);
    const auto reals = call.context().reals(index);
    return reals ? to_tuple(*reals) : nb::none();
  });
}

}  // namespace

ShapeRule python_shape_rule(OpId op, int64_t since_version) {
  return [=](ShapeContext& context) { run_rule(op, since_version, context); };
}

void bind_shape_rules(nb::module_& module) {
  nb::class_<RuleCall> type(module, "RuleCall", nb::is_final());
  type.def("node", [](const RuleCall& call) { return to_python(&call.context().node()); });
  type.def("opset", [](const RuleCall& call) { return call.context().opset(); });
  add_input_queries(type);
  type.def("attr", attr_or_default);
  type.def("set_output", set_rule_output, nb::arg(), nb::arg().none(), nb::arg());
  type.def("require_equal", requirement<&ShapeContext::require_equal>);
  type.def("require_at_least", requirement<&ShapeContext::require_at_least>);
  type.def("require_divisible", requirement<&ShapeContext::require_divisible>);
  type.def("broadcast", [](const RuleCall& call, nb::handle first, nb::handle second) {
    const Dims a = as_sizes(first);
    const Dims b = as_sizes(second);
    return sizes_to_python(call.context().broadcast(a, b));
  });
  type.def("fresh_size", [](const RuleCall& call, nb::handle text) {
    const std::string hint = as_text(text);
    return size_to_python(call.context().fresh_size(hint));
  });
  type.def("explain", [](const RuleCall& call, nb::handle text) {
    std::string reason = escape(as_text(text));
    call.context().explain(std::move(reason));
  });
}

}  // namespace onnxkit::python
