// Tensors whose content native code holds: those of a loaded model, strings and sparse tensors.

#include "define.h"
#include "foreign_tensor.h"

namespace onnxkit::python {

void bind_tensor(nb::module_& module) {
  init_foreign_tensors();
  WrapperType<Tensor> type(module, "onnxkit._native.Tensor");
  define_annotations(type);

  type.method("_init_strings", [](nb::handle self, nb::handle dims, nb::handle strings) {
    adopt(self, *Tensor::from_strings(as_vector(as_tuple(dims), as_integer),
                                      as_vector(as_tuple(strings), as_bytes)));
  });
  type.method("_init_sparse",
              [](nb::handle self, nb::handle dims, nb::handle values, nb::handle indices) {
                adopt(self, *Tensor::from_sparse(as_vector(as_tuple(dims), as_integer),
                                                 {as_tensor(values), as_tensor(indices)}));
              });

  type.property(
      "name", "The name, or None.", [](Tensor& self) { return name_of(self); },
      [](nb::handle self, nb::handle name) {
        set_name_of(edit<Tensor>(self), as_optional_text(name));
      });
  type.property("dtype", "The element type.", [](Tensor& self) { return self.dtype(); });
  type.property("size", "The number of elements.",
                [](Tensor& self) { return self.element_count(); });
  type.property("nbytes", "The size of the data in bytes.",
                [](Tensor& self) { return self.byte_size(); });
  type.query("_dims", nullptr, [](Tensor& self) { return to_tuple(self.dims()); });
  type.query("_content", nullptr, [](Tensor& self) { return to_memoryview(self.load()); });
  type.query("_strings", nullptr, [](Tensor& self) {
    return to_tuple(*self.strings(),
                    [](const std::string& text) { return nb::bytes(text.data(), text.size()); });
  });
  type.query("_sparse_parts", nullptr, [](Tensor& self) -> nb::object {
    const SparseData* sparse = self.sparse();
    if (!sparse) return nb::none();
    return nb::make_tuple(to_python(sparse->values), to_python(sparse->indices));
  });
}

}  // namespace onnxkit::python
