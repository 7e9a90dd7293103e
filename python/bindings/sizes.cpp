// Expressions of sizes.

#include "sizes.h"

#include <limits>

#include "define.h"

namespace onnxkit::python {
namespace {

bool is_size(nb::handle object) {
  return nb::isinstance<Expr>(object) || PyIndex_Check(object.ptr()) != 0;
}

// Adds an operator and its reflection.
template <typename Operation>
void add_operator(nb::class_<Expr>& type, const char* name, const char* reflected,
                  Operation operation) {
  for (const bool is_reflected : {false, true}) {
    type.def(
        is_reflected ? reflected : name,
        [=](const Expr& self, nb::handle other) {
          if (!is_size(other)) return nb::borrow(Py_NotImplemented);
          const Expr operand = as_size(other);
          return size_to_python(is_reflected ? operation(operand, self) : operation(self, operand));
        },
        nb::is_operator());
  }
}

void add_arithmetic(nb::class_<Expr>& type) {
  add_operator(type, "__add__", "__radd__", std::plus<Expr>());
  add_operator(type, "__sub__", "__rsub__", std::minus<Expr>());
  add_operator(type, "__mul__", "__rmul__", std::multiplies<Expr>());
  add_operator(type, "__floordiv__", "__rfloordiv__", floor_div);
  add_operator(type, "__mod__", "__rmod__", mod);
  type.def("__neg__", [](const Expr& self) { return size_to_python(-self); });
  type.def("__eq__", [](const Expr& a, const Expr& b) { return a == b; }, nb::is_operator());
  type.def("__hash__", [](const Expr& self) { return self.hash(); });
  type.def("__bool__", [](const Expr& /*self*/) -> bool {
    throw nb::type_error("whether a size is 0 is not known while it is no number");
  });
}

nb::object substitute_sizes(const Expr& self, nb::handle sizes) {
  std::map<std::string, Expr, std::less<>> given;
  for (const std::string& name : self.symbols()) {
    const nb::object key = to_python(name);
    if (as_flag(sizes.attr("__contains__")(key))) given[name] = as_size(nb::object(sizes[key]));
  }
  for (const auto& [name, size] : given) {
    if (size.number().value_or(0) < 0) throw nb::value_error("a size cannot be negative");
  }
  return size_to_python(self.substitute([&](std::string_view name) {
    const auto found = given.find(name);
    return found == given.end() ? std::nullopt : std::optional(found->second);
  }));
}

nb::object bounds_of(const Expr& self) {
  const Bounds bounds = self.bounds();
  const Bounds none;
  return nb::make_tuple(bounds.lower == none.lower ? nb::none() : to_python(bounds.lower),
                        bounds.upper == none.upper ? nb::none() : to_python(bounds.upper));
}

Expr named_size(nb::handle name) {
  if (name.is_none()) return {};
  const std::string text = as_text(name);
  if (text.empty()) throw nb::value_error("the name of a size cannot be empty");
  return Expr::symbol(text);
}

nb::object parse_size(nb::handle text) {
  try {
    return size_to_python(Expr::parse(as_text(text)));
  } catch (const FormatError& error) {
    throw ArgumentError(error.what());
  }
}

bool is_compound(const Expr& size) { return !size.is_unknown() && size.name().empty(); }

nb::object name_or_none(const Expr& size) { return text_or_none(size.name()); }

void add_texts(nb::class_<Expr>& type) {
  type.def_static("parse", parse_size, nb::arg("text"),
                  "Read what str() writes. Raises ValueError.");
  type.def("__str__", [](const Expr& self) { return to_python(to_string(self)); });
  type.def("__repr__", [](const Expr& self) {
    if (is_compound(self)) return nb::str("Expr.parse({!r})").format(to_python(to_string(self)));
    return self.is_unknown() ? nb::str("Expr()") : nb::str("Expr({!r})").format(name_or_none(self));
  });
  type.def("__getstate__", [](const Expr& self) {
    return nb::make_tuple(is_compound(self),
                          is_compound(self) ? to_python(to_string(self)) : name_or_none(self));
  });
  type.def("__setstate__", [](Expr& self, const nb::tuple& state) {
    const nb::object text = state[1];
    new (&self) Expr(as_flag(nb::object(state[0])) ? Expr::parse(as_text(text)) : named_size(text));
  });
}

void add_function(nb::module_& module, const char* name, const char* doc,
                  Expr (*function)(const Expr&, const Expr&)) {
  module.def(
      name,
      [=](nb::handle a, nb::handle b) { return size_to_python(function(as_size(a), as_size(b))); },
      doc);
}

}  // namespace

nb::object size_to_python(const Expr& size) {
  return size.is_number() ? to_python(size.number()) : nb::cast(size, nb::rv_policy::copy);
}

nb::object sizes_to_python(const Dims& sizes) { return to_tuple(sizes, size_to_python); }

Expr as_size(nb::handle size) {
  if (size.is_none()) return {};
  if (!is_size(size)) throw_wrong_type("an int or an Expr", size);
  return nb::isinstance<Expr>(size) ? nb::cast<Expr>(size) : Expr(as_integer(size));
}

Dims as_sizes(nb::handle sizes) { return as_vector(as_tuple(sizes), as_size); }

SizePins as_pins(nb::handle pins) {
  SizePins result;
  for (const nb::handle pair : as_tuple(nb::object(pins[0]))) {
    result.input_shapes[as_text(nb::object(pair[0]))] =
        as_vector(as_tuple(nb::object(pair[1])), as_integer);
  }
  for (const nb::handle pair : as_tuple(nb::object(pins[1]))) {
    result.dims[as_text(nb::object(pair[0]))] = as_integer(nb::object(pair[1]));
  }
  return result;
}

void bind_sizes(nb::module_& module) {
  nb::class_<Expr> type(module, "Expr", nb::is_final(),
                        "An integer as a function of named sizes, each of which is at least 0.\n\n"
                        "It is immutable, and takes +, -, *, // and %. A result that is a number "
                        "is an int.\nExpressions that compare equal are equal at all sizes; others "
                        "may be too. An unknown one\nspreads through arithmetic and equals "
                        "nothing, like a NaN.");
  type.def(
      "__init__", [](Expr* self, nb::handle name) { new (self) Expr(named_size(name)); },
      nb::arg("name").none() = nb::none(),
      "A size of this name, which is not parsed. Without a name it is unknown.");
  type.def_prop_ro("name", name_or_none, "The name, if it is one name and nothing else.");
  type.def_prop_ro("is_unknown", &Expr::is_unknown, "Whether nothing is known of it.");
  type.def(
      "symbols", [](const Expr& self) { return to_tuple(self.symbols()); },
      "The names in it, sorted.");
  type.def("bounds", bounds_of, "A lower and an upper bound at all sizes, or None for either.");
  type.def("substitute", substitute_sizes, nb::arg("sizes"),
           "Put ints or expressions in the place of the names that the mapping has.");
  add_arithmetic(type);
  add_texts(type);

  add_function(module, "minimum", "The smaller of two sizes.", minimum);
  add_function(module, "maximum", "The larger of two sizes.", maximum);
  add_function(module, "ceil_div", "The quotient, rounded up.", ceil_div);
  module.def(
      "exact_div",
      [](nb::handle a, nb::handle b) {
        const std::optional<Expr> quotient = exact_div(as_size(a), as_size(b));
        return quotient ? size_to_python(*quotient) : nb::none();
      },
      "The quotient; None unless it is whole at all sizes.");
}

}  // namespace onnxkit::python
