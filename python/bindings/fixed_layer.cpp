// The Layer and the Terms that a handler in Python works with.

#include "define.h"
#include "fixed.h"
#include "foreign_tensor.h"
#include "ops/default_attr.h"
#include "sizes.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

using fixed::Layer;
using fixed::Term;

struct LeasedTerm {
  LayerCall call;
  Term term;
};

// From a LeasedTerm of this call, from an int, or from None for an input that is left out.
Term as_term(const LayerCall& call, nb::handle object) {
  if (object.is_none()) return Layer::omitted();
  if (!nb::isinstance<LeasedTerm>(object)) return as_integer(object);
  const auto& leased = nb::cast<const LeasedTerm&>(object);
  if (&leased.call.layer() != &call.layer()) throw nb::value_error("the Term is of another Layer");
  return leased.term;
}

std::vector<Term> as_terms(const LayerCall& call, nb::handle objects) {
  return as_vector(as_tuple(objects), [&](nb::handle object) { return as_term(call, object); });
}

std::vector<Ref<Attr>> as_attrs(nb::handle wrappers) {
  return as_vector(as_tuple(wrappers), [](nb::handle wrapper) {
    const Attr& attr = read<Attr>(wrapper);
    if (!attr.graphs().empty()) throw nb::value_error("a layer's body cannot hold a subgraph");
    return attr.renamed(attr.name());
  });
}

// Every argument of a method is converted before its layer is looked up.
template <typename T>
T as_argument(const LayerCall& call, nb::handle object) {
  if constexpr (std::is_same_v<T, Term>) {
    if (object.is_none()) throw_wrong_type("a Term or an int", object);
    return as_term(call, object);
  } else if constexpr (std::is_same_v<T, fixed::Range>) {
    return as_range(object);
  } else if constexpr (std::is_same_v<T, Dims>) {
    return as_sizes(object);
  } else if constexpr (std::is_same_v<T, Expr>) {
    return as_size(object);
  } else if constexpr (std::is_same_v<T, Ref<Tensor>>) {
    return as_tensor(object);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return as_text(object);
  } else if constexpr (std::is_same_v<T, std::vector<size_t>>) {
    return as_vector(as_tuple(object), as_count);
  } else {
    static_assert(std::is_same_v<T, size_t>);
    return as_count(object);
  }
}

template <typename T>
nb::object answer_to_python(const LayerCall& call, const T& result) {
  if constexpr (std::is_same_v<T, Term>) {
    return nb::cast(LeasedTerm{call, result});
  } else if constexpr (std::is_same_v<T, fixed::Range>) {
    return range_to_python(result);
  } else if constexpr (std::is_same_v<T, Dims>) {
    return sizes_to_python(result);
  } else {
    return to_python(result);
  }
}

template <typename>
using HandleFor = nb::handle;

// `Work` takes the layer, and then values of the types `Arguments`.
template <typename... Arguments, typename Work>
void add_layer_method(nb::class_<LayerCall>& type, const char* name, Work work) {
  const auto method = [work](const LayerCall& call, HandleFor<Arguments>... objects) {
    const auto run = [&](const Arguments&... arguments) {
      return std::invoke(work, call.layer(), arguments...);
    };
    if constexpr (std::is_void_v<std::invoke_result_t<decltype(run), Arguments...>>) {
      run(as_argument<Arguments>(call, objects)...);
    } else {
      return answer_to_python(call, run(as_argument<Arguments>(call, objects)...));
    }
  };
  type.def(name, method);
}

nb::object emit_terms(const LayerCall& call, nb::handle op_type, nb::handle inputs,
                      nb::handle wrappers, nb::handle number, nb::handle pair, nb::handle type) {
  const OpId op("", as_text(op_type));
  const std::vector<Ref<Attr>> attrs = as_attrs(wrappers);
  const size_t count = as_count(number);
  const fixed::Range range = as_range(pair);
  const DataType dtype = as_dtype(type);
  const std::vector<Term> terms = as_terms(call, inputs);
  if (count == 0) throw nb::value_error("a node has at least one output");
  return to_tuple(call.layer().emit_many(op, terms, attrs, count, range, dtype),
                  [&](const Term& term) { return answer_to_python(call, term); });
}

nb::object move_term(const LayerCall& call, nb::handle op_type, nb::handle inputs,
                     nb::handle wrappers) {
  const OpId op("", as_text(op_type));
  const std::vector<Ref<Attr>> attrs = as_attrs(wrappers);
  const std::vector<Term> terms = as_terms(call, inputs);
  return answer_to_python(call, call.layer().move(op, terms, attrs));
}

Ref<Attr> attr_of_layer(const Layer& layer, const std::string& name) {
  if (const Attr* attr = layer.call().attr(name)) return attr->renamed(name);
  const AttrSpec* spec = layer.call().schema() ? layer.call().schema()->find_attr(name) : nullptr;
  return spec ? default_attr(*spec) : nullptr;
}

void add_layer_queries(nb::class_<LayerCall>& type) {
  add_layer_method(type, "name", [](Layer& self) { return self.call().node().name(); });
  add_layer_method(type, "source_opset", [](Layer& self) { return self.call().opset(); });
  add_layer_method(type, "opset", &Layer::opset);
  add_layer_method(type, "scheme", [](Layer& self) { return scheme_to_python(self.scheme()); });
  add_layer_method(type, "power", &Layer::power);
  add_layer_method(type, "mask_limit", &Layer::mask_limit);
  add_layer_method(type, "input_count", [](Layer& self) { return self.call().input_count(); });
  add_layer_method<size_t>(type, "has_input",
                           [](Layer& self, size_t i) { return self.call().has_input(i); });
  add_layer_method<size_t>(type, "has_output",
                           [](Layer& self, size_t i) { return self.call().has_output(i); });
  add_layer_method<size_t>(type, "source_constant",
                           [](Layer& self, size_t i) { return self.call().input(i).constant; });
  add_layer_method<size_t>(type, "is_real", &Layer::is_real);
  add_layer_method<size_t>(type, "is_masked", &Layer::is_masked);
  add_layer_method<size_t>(type, "input_shape", &Layer::input_shape);
  add_layer_method<size_t>(type, "output_shape", &Layer::output_shape);
  add_layer_method<Expr>(type, "size_range", &Layer::size_range);
  add_layer_method<std::string>(type, "attr", attr_of_layer);
}

void add_layer_ports(nb::class_<LayerCall>& type) {
  add_layer_method<size_t, size_t>(type, "input", [](Layer& self, size_t index, size_t power) {
    return self.input_at(index, as_power(power));
  });
  add_layer_method<std::string, Ref<Tensor>, size_t>(
      type, "parameter",
      [](Layer& self, const std::string& role, const Ref<Tensor>& tensor, size_t power) {
        return self.parameter(role, tensor, as_power(power));
      });
  add_layer_method<Term, size_t>(type, "set_output", &Layer::set_output);
  add_layer_method<Term>(type, "set_product", &Layer::set_product);
  add_layer_method<std::string>(
      type, "warn", [](Layer& self, const std::string& text) { self.warn(escape(text)); });
}

void add_layer_arithmetic(nb::class_<LayerCall>& type) {
  using Builder = fixed::Builder;
  for (const auto& [name, method] : {std::pair{"add", &Builder::add},
                                     {"sub", &Builder::sub},
                                     {"mul", &Builder::mul},
                                     {"divide", &Builder::divide},
                                     {"floor_div", &Builder::floor_div},
                                     {"truncated_div", &Builder::truncated_div},
                                     {"mod", &Builder::mod},
                                     {"less", &Builder::less},
                                     {"equal", &Builder::equal},
                                     {"maximum", &Builder::maximum},
                                     {"minimum", &Builder::minimum}}) {
    add_layer_method<Term, Term>(type, name, method);
  }
  add_layer_method<Term>(type, "square", &Builder::square);
  add_layer_method<Term>(type, "neg", &Builder::neg);
  add_layer_method<Term>(type, "abs", &Builder::abs);
  add_layer_method<Term>(type, "as_data", &Builder::as_data);
  add_layer_method<Term>(type, "as_index", &Builder::as_index);
  add_layer_method<Term, Term, Term>(type, "where", &Builder::where);
  add_layer_method<Term, Term, Term>(type, "clamp", &Builder::clamp);
  add_layer_method<Term, size_t>(type, "max_along", &Builder::max_along);
  add_layer_method<Term, size_t>(type, "min_along", &Builder::min_along);
  add_layer_method<Term, Dims, size_t>(type, "sum_along", &Builder::sum_along);
  add_layer_method<Term, Dims, std::vector<size_t>>(type, "count", &Builder::count);
  add_layer_method<Term, fixed::Range>(type, "assume", &Builder::assume);
  add_layer_method<Ref<Tensor>>(type, "constant", &Builder::constant);
  type.def("emit", emit_terms).def("move", move_term);
}

}  // namespace

void bind_fixed_layer(nb::module_& module) {
  nb::class_<LayerCall> type(module, "LayerCall", nb::is_final());
  add_layer_queries(type);
  add_layer_ports(type);
  add_layer_arithmetic(type);

  const auto open = [](const LeasedTerm& self) -> const Term& {
    self.call.layer();
    return self.term;
  };
  nb::class_<LeasedTerm>(module, "Term", nb::is_final())
      .def("range", [=](const LeasedTerm& self) { return range_to_python(open(self).range()); })
      .def("dtype", [=](const LeasedTerm& self) { return to_python(open(self).dtype()); })
      .def("constant", [=](const LeasedTerm& self) { return to_python(open(self).constant()); });
}

}  // namespace onnxkit::python
