#include "feeds.h"

#include "support/strings.h"

namespace onnxkit::python {
namespace {

// The keys or the values of a dict.
Array as_column(const nb::tuple& items, DataType dtype, const Purpose& purpose) {
  const std::vector<int64_t> dims{static_cast<int64_t>(items.size())};
  switch (dtype) {
    case DataType::kString:
      return Array::from_strings(dims, as_vector(items, as_bytes));
    case DataType::kInt64:
      return Array::from_values<int64_t>(dims, as_vector(items, as_integer));
    case DataType::kDouble:
      return Array::from_values<double>(dims, as_vector(items, as_real));
    case DataType::kFloat:
      return Array::from_values<float>(dims, as_vector(items, [](nb::handle item) {
                                         return static_cast<float>(as_real(item));
                                       }));
    default:
      refuse_input(purpose, strformat("ONNX Runtime has no map with {}", to_string(dtype)));
  }
}

nb::object column_to_python(const Datum& column) {
  return array_to_python(column.array).attr("tolist")();
}

}  // namespace

Datum as_datum(nb::handle object, const Type* type, const Purpose& purpose) {
  if (object.is_none()) return {};
  switch (type ? type->kind() : TypeKind::kUnknown) {
    case TypeKind::kOptional:
      return as_datum(object, type->element(), purpose);
    case TypeKind::kSequence:
      if (!PyList_Check(object.ptr()) && !PyTuple_Check(object.ptr()))
        throw_wrong_type("a list for input " + quote(purpose.name), object);
      return Datum::sequence(as_vector(as_tuple(object), [&](nb::handle item) {
        return as_datum(item, type->element(), purpose);
      }));
    case TypeKind::kMap: {
      if (!PyDict_Check(object.ptr()))
        throw_wrong_type("a dict for input " + quote(purpose.name), object);
      const nb::tuple keys = as_tuple(object.attr("keys")());
      const nb::tuple values = as_tuple(object.attr("values")());
      return Datum::map(as_column(keys, type->key_type(), purpose),
                        as_column(values, type->dtype(), purpose));
    }
    default:
      if (type && type->dtype() == DataType::kString) return as_strings(object, purpose);
      return as_array(object, purpose);
  }
}

nb::object datum_to_python(const Datum& datum) {
  switch (datum.kind) {
    case Datum::Kind::kTensor:
      return array_to_python(datum.array);
    case Datum::Kind::kSequence: {
      nb::list items;
      for (const Datum& item : datum.items) items.append(datum_to_python(item));
      return items;
    }
    case Datum::Kind::kMap: {
      const nb::object keys = column_to_python(datum.items[0]);
      const nb::object values = column_to_python(datum.items[1]);
      nb::dict entries;
      for (size_t i = 0; i < nb::len(keys); ++i)
        entries[nb::object(keys[i])] = nb::object(values[i]);
      return entries;
    }
    case Datum::Kind::kNone:
      break;
  }
  return nb::none();
}

Feeds as_feeds(nb::handle mapping, const Model& model) {
  Feeds feeds;
  for_each_feed(mapping, [&](const std::string& name, nb::handle value) {
    const auto inputs = model.graph().inputs();
    const auto found =
        std::ranges::find_if(inputs, [&](const Value* input) { return input->name() == name; });
    if (found == inputs.end()) throw ArgumentError("the model has no input " + quote(name));
    const Ref<Type> type = (*found)->type() ? (*found)->type()->clone() : nullptr;
    feeds[name] = as_datum(value, type.get(), {.name = name});
  });
  return feeds;
}

}  // namespace onnxkit::python
