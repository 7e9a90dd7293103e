// Functions and models.

#include <algorithm>

#include "define.h"

namespace onnxkit::python {
namespace {

// Replaces the item that `matches`, or appends. What is replaced is released last, since that can
// run Python code.
template <typename T, typename Matches>
void put(std::vector<Ref<T>>& items, Ref<T> item, const Matches& matches) {
  const auto found = std::ranges::find_if(items, matches);
  if (found == items.end()) {
    items.push_back(std::move(item));
  } else {
    std::swap(*found, item);
  }
}

template <typename T, typename Matches>
bool remove(std::vector<Ref<T>>& items, const Matches& matches) {
  const auto found = std::ranges::find_if(items, matches);
  if (found == items.end()) return false;
  const Ref<T> released_last = std::move(*found);
  items.erase(found);
  return true;
}

void bind_function(nb::module_& module) {
  WrapperType<Function> type(module, "onnxkit._native.Function");
  type.method("_init", [](nb::handle self, nb::handle identifier, nb::handle graph) {
    adopt(self, *Function::create(as_op_id(identifier), &read<Graph>(graph)));
  });
  type.query(
      "identifier",
      "identifier($self)\n--\n\nThe domain, the name and the overload by which nodes call it.",
      [](Function& self) { return self.id(); });
  type.method("_set_identifier", [](nb::handle self, nb::handle identifier) {
    const OpId id = as_op_id(identifier);
    edit<Function>(self).set_id(id);
  });
  type.property("graph", "The body.", [](Function& self) { return &self.body(); });

  type.query("_attrs", nullptr, [](Function& self) { return to_tuple(self.attrs()); });
  type.method("_find_attr", [](nb::handle self, nb::handle name) {
    return to_python(read<Function>(self).find_attr(as_text(name)));
  });
  type.method("_set_attr", [](nb::handle self, nb::handle item) {
    auto& attr = read<Attr>(item);
    put<Attr>(edit<Function>(self).attrs(), &attr,
              [&](const Ref<Attr>& each) { return each->name() == attr.name(); });
  });
  type.method("_remove_attr", [](nb::handle self, nb::handle name) {
    return remove(edit<Function>(self).attrs(), [wanted = as_text(name)](const Ref<Attr>& each) {
      return each->name() == wanted;
    });
  });
}

template <auto kMember>
void define_text(WrapperType<Model>& type, const char* name, const char* doc) {
  type.property(
      name, doc, [](Model& self) { return self.*kMember; },
      [](nb::handle self, nb::handle text) {
        edit<Model>(self).*kMember = as_optional_text(text);
      });
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_function(module);
  WrapperType<Model> type(module, "onnxkit._native.Model");
  type.method("_init", [](nb::handle self, nb::handle graph, nb::handle ir_version) {
    adopt(self, *Model::create(&read<Graph>(graph), as_integer(ir_version)));
  });
  define_annotations(type);
  type.property(
      "graph", "The main graph.", [](Model& self) { return &self.graph(); },
      [](nb::handle self, nb::handle graph) { edit<Model>(self).set_graph(&read<Graph>(graph)); });
  type.property(
      "ir_version", "The version of the ONNX format.", [](Model& self) { return self.ir_version; },
      [](nb::handle self, nb::handle version) {
        edit<Model>(self).ir_version = as_integer(version);
      });
  type.property(
      "model_version", "The model's own version, or None.",
      [](Model& self) { return self.model_version; },
      [](nb::handle self, nb::handle version) {
        edit<Model>(self).model_version =
            version.is_none() ? std::nullopt : std::optional(as_integer(version));
      });
  define_text<&Model::producer_name>(type, "producer_name", "The tool that made it, or None.");
  define_text<&Model::producer_version>(type, "producer_version", "That tool's version, or None.");
  define_text<&Model::domain>(type, "domain", "The model's namespace, or None.");

  type.query("_functions", nullptr, [](Model& self) { return to_tuple(self.functions); });
  type.query("_function_count", nullptr, [](Model& self) { return self.functions.size(); });
  type.method("_find_function", [](nb::handle self, nb::handle identifier) {
    const OpId id = as_op_id(identifier);
    return to_python(read<Model>(self).find_function(id));
  });
  type.method("_put_function", [](nb::handle self, nb::handle item) {
    auto& function = read<Function>(item);
    put<Function>(edit<Model>(self).functions, &function,
                  [&](const Ref<Function>& each) { return each->id() == function.id(); });
  });
  type.method("_remove_function", [](nb::handle self, nb::handle item) {
    return remove(edit<Model>(self).functions,
                  [function = &read<Function>(item)](const Ref<Function>& each) {
                    return each.get() == function;
                  });
  });
}

}  // namespace onnxkit::python
