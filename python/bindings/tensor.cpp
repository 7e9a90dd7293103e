// Tensors whose content native code holds: those of a loaded model, strings and sparse tensors.

#include "buffers.h"
#include "data_folders.h"
#include "define.h"
#include "foreign_tensor.h"
#include "format/save_progress.h"
#include "native_call.h"
#include "onnxkit/format/binary.h"

namespace onnxkit::python {
namespace {

constexpr uint64_t kSmallestLongRead = 1 << 20;

// Runs `work` on the tensor's storage, and lets other threads run if it may take long.
template <typename Work>
auto with_storage(const Tensor& tensor, const Work& work) {
  const Storage& storage = *tensor.storage();
  const NativeCall call;
  const BlockingCall blocking(storage.size() >= kSmallestLongRead && !tensor.sparse());
  return work(storage);
}

void stream(const Tensor& tensor, Sink& sink) {
  const NativeCall call;
  ProgressSink interruptible({});
  interruptible.set_target(sink);
  tensor.write_to(interruptible);
}

const ExternalStorage& external(const Tensor& tensor) {
  const ExternalStorage* storage = external_storage_of(tensor);
  if (!storage) throw nb::type_error("the tensor is not external");
  return *storage;
}

void init_external(nb::handle self, nb::handle dtype, nb::handle dims, nb::handle location,
                   nb::handle offset, nb::handle length, nb::handle folder) {
  const DataType type = as_dtype(dtype);
  const std::vector<int64_t> sizes = as_vector(as_tuple(dims), as_integer);
  ExternalData reference{as_path(location), offset.is_none() ? 0 : as_count(offset), {}};
  reference.entries.set("location", reference.location);
  if (!offset.is_none()) reference.entries.set("offset", std::to_string(reference.offset));
  uint64_t size = length.is_none() ? 0 : as_count(length);
  if (!length.is_none()) reference.entries.set("length", std::to_string(size));
  if (size == 0) size = byte_size(type, element_count(sizes));
  if (type == DataType::kString) throw nb::value_error("strings cannot be external data");
  adopt(self, *Tensor::create(type, sizes,
                              std::make_shared<ExternalStorage>(std::move(reference), size,
                                                                named_folder(as_path(folder)))));
}

void define_external(WrapperType<Tensor>& type) {
  type.method("_init_external",
              [](nb::handle self, nb::handle dtype, nb::handle dims, nb::handle location,
                 nb::handle offset, nb::handle length, nb::handle folder) {
                init_external(self, dtype, dims, location, offset, length, folder);
              });
  type.method("_external_entry", [](nb::handle self, nb::handle key) {
    const std::string* entry = external(read<Tensor>(self)).reference().entries.find(as_text(key));
    return entry ? to_python(*entry) : nb::none();
  });
  type.query("_folder", nullptr, [](Tensor& self) { return external(self).folder()->name(); });
  type.method("_set_folder", [](nb::handle self, nb::handle name, nb::handle is_valid) {
    const auto make = as_flag(is_valid) ? named_folder : invalid_folder;
    external(read<Tensor>(self)).set_folder(make(as_path(name)));
  });
  type.query("_is_valid", nullptr,
             [](Tensor& self) { return !is_invalid(*external(self).folder()); });
  type.method("_open", [](nb::handle self) { external(read<Tensor>(self)).range(); });
}

// Shares the bytes, but not what an external tensor's `base_dir` changes.
Ref<Tensor> independent_copy(const Tensor& tensor) {
  const ExternalStorage* storage = external_storage_of(tensor);
  if (!storage) return tensor.clone();
  auto twin =
      std::make_shared<ExternalStorage>(storage->reference(), storage->size(), storage->folder());
  twin->share_cache_with(*storage);
  Ref<Tensor> copy = Tensor::create(tensor.dtype(), tensor.dims(), std::move(twin));
  if (tensor.has_name()) copy->set_name(tensor.name());
  copy->copy_annotations_from(tensor);
  return copy;
}

}  // namespace

void bind_tensor(nb::module_& module) {
  WrapperType<Tensor> type(module, "onnxkit._native.Tensor");
  define_annotations(type);

  define_external(type);

  type.method("_init_encoded", [](nb::handle self, nb::handle message) {
    adopt(self, *decode_tensor(Source::memory(borrow_buffer(message))));
  });
  type.method("_init_copy", [](nb::handle self, nb::handle original) {
    adopt(self, *independent_copy(read<Tensor>(original)));
  });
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
  type.query("_content", nullptr, [](Tensor& self) {
    return to_memoryview(with_storage(self, [](const Storage& storage) { return storage.load(); }));
  });
  type.query("_bytes", nullptr, [](Tensor& self) {
    return make_bytes(self.storage()->size(), [&](MutableBytes out) {
      with_storage(self, [&](const Storage& storage) { storage.read(0, out); });
    });
  });
  type.method("_write_to_function", [](nb::handle self, nb::handle function) {
    FunctionSink sink(function);
    stream(read<Tensor>(self), sink);
  });
  type.method("_write_to_descriptor", [](nb::handle self, nb::handle descriptor, nb::handle label) {
    FileSink sink(static_cast<int>(as_integer(descriptor)), as_text(label));
    stream(read<Tensor>(self), sink);
    sink.flush();
  });
  type.query("_strings", nullptr, [](Tensor& self) {
    const auto strings = self.strings();
    return to_tuple(*strings,
                    [](const std::string& text) { return nb::bytes(text.data(), text.size()); });
  });
  type.query("_sparse_parts", nullptr, [](Tensor& self) -> nb::object {
    const SparseData* sparse = self.sparse();
    if (!sparse) return nb::none();
    return nb::make_tuple(to_python(sparse->values), to_python(sparse->indices));
  });
}

}  // namespace onnxkit::python
