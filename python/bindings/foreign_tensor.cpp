#include "foreign_tensor.h"

#include "buffers.h"
#include "convert.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"
#include "tensor/storages.h"

namespace onnxkit::python {
namespace {

size_t live_adapters = 0;
thread_local size_t unreadable_scopes = 0;

nb::object bridge(const char* function) {
  return registered(Registered::kTensorBridge).attr(function);
}

class ForeignStorage final : public DeferredStorage {
 public:
  ForeignStorage(nb::handle object, DataType dtype, uint64_t size)
      : DeferredStorage(
            size, [this, dtype] { return materialize(dtype); }, false),
        object_(object.inc_ref()) {
    ++live_adapters;
  }
  ~ForeignStorage() override {
    const nb::gil_scoped_acquire gil;
    --live_adapters;
    object_.dec_ref();
  }

  nb::handle object() const noexcept { return object_; }

  void write_to(Sink& sink) const override {
    const nb::gil_scoped_acquire gil;
    // The tensor may keep the function that it writes with, but not the sink.
    const std::shared_ptr<Sink> lease(&sink, [](Sink* /*borrowed*/) {});
    bridge("stream")(
        object_, nb::cpp_function([target = std::weak_ptr(lease),
                                   thread = PyThread_get_thread_ident()](nb::handle data) {
          const Buffer buffer = borrow_buffer(data);
          const auto open = thread == PyThread_get_thread_ident() ? target.lock() : nullptr;
          if (!open)
            throw nb::value_error("a tensor can write only during the call that asks it to");
          open->write(buffer.bytes);
        }));
  }

  /// The name that the Python object was last known to have.
  mutable std::optional<std::string> known_name;

 private:
  std::shared_ptr<const Storage> materialize(DataType dtype) const {
    const nb::gil_scoped_acquire gil;
    try {
      return read_content(dtype);
    } catch (nb::python_error& error) {
      if (unreadable_scopes == 0 || !error.matches(PyExc_Exception)) throw;
      throw UnreadableTensor(std::move(error));
    }
  }

  std::shared_ptr<const Storage> read_content(DataType dtype) const {
    if (dtype == DataType::kString) {
      return std::make_shared<StringStorage>(
          as_vector(as_tuple(bridge("strings")(object_)), as_bytes));
    }
    auto storage = std::make_shared<MemoryStorage>(borrow_buffer(bridge("content")(object_)));
    if (storage->size() != size()) {
      throw FormatError(strformat("tensor {} has {} bytes of data, but its type and shape need {}",
                                  quote(known_name.value_or("")), storage->size(), size()));
    }
    return storage;
  }

  nb::handle object_;
};

const ForeignStorage* foreign_storage(const Tensor& tensor) noexcept {
  const Storage& storage = *TensorAccess::storage(tensor);
  return &typeid(storage) == &typeid(ForeignStorage) ? static_cast<const ForeignStorage*>(&storage)
                                                     : nullptr;
}

std::optional<std::string> optional_name(const Tensor& tensor) {
  return tensor.has_name() ? std::optional<std::string>(tensor.name()) : std::nullopt;
}

void copy_notes(Tensor& adapter) {
  const ForeignStorage& storage = *foreign_storage(adapter);
  const nb::tuple notes = as_tuple(bridge("notes")(storage.object()));
  Metadata metadata;
  for (const nb::handle pair : as_tuple(notes[2])) {
    metadata.append({as_text(nb::object(pair[0])), as_text(nb::object(pair[1])), {}});
  }
  set_name_of(adapter, as_optional_text(notes[0]));
  storage.known_name = optional_name(adapter);
  adapter.set_doc_string(as_optional_text(notes[1]));
  if (!metadata.empty() || adapter.has_annotations())
    adapter.mutable_metadata_props() = std::move(metadata);
}

// Collected first, since what is then done with them runs Python code.
class AdapterList {
 public:
  explicit AdapterList(Object& subject) {
    if (live_adapters == 0) return;
    if (const auto* model = exactly<Model>(subject)) {
      for_each_tensor(*model, [&](Tensor& tensor) { add(tensor); });
    } else if (const auto* function = exactly<Function>(subject)) {
      add(function->body());
      for (const Ref<Attr>& attr : function->attrs()) add(*attr);
    } else if (const auto* node = exactly<Node>(subject)) {
      for (const Attr* attr : node->attrs()) add(*attr);
    } else if (const auto* attr = exactly<Attr>(subject)) {
      add(*attr);
    } else if (exactly<Graph>(subject)) {
      add(static_cast<Graph&>(subject));
    } else if (exactly<Tensor>(subject)) {
      add(static_cast<Tensor&>(subject));
    }
  }

  std::vector<Ref<Tensor>> adapters;

 private:
  void add(Tensor& tensor) {
    if (foreign_storage(tensor)) adapters.emplace_back(&tensor);
    if (const SparseData* sparse = tensor.sparse()) {
      add(*sparse->values);
      if (sparse->indices) add(*sparse->indices);
    }
  }
  void add(const Attr& attr) {
    for (const Ref<Tensor>& tensor : attr.tensors()) add(*tensor);
    for (Graph* graph : attr.graphs()) add(*graph);
  }
  void add(Graph& graph) {
    for_each_tensor(graph, [&](Tensor& tensor) { add(tensor); });
  }
};

}  // namespace

UnreadableTensor::UnreadableTensor(nb::python_error cause)
    : Error(strformat("reading a tensor raised {}", escape(Py_TYPE(cause.value().ptr())->tp_name))),
      cause_(std::make_shared<const nb::python_error>(std::move(cause))) {}

UnreadableTensorScope::UnreadableTensorScope() noexcept { ++unreadable_scopes; }
UnreadableTensorScope::~UnreadableTensorScope() { --unreadable_scopes; }

Ref<Tensor> as_tensor(nb::handle object) {
  if (auto* native = unwrap_as<Tensor>(object.ptr())) return native;
  const nb::tuple signature = as_tuple(bridge("signature")(object));
  const DataType dtype = as_dtype(signature[0]);
  const std::vector<int64_t> dims = as_vector(as_tuple(signature[1]), as_integer);
  Ref<Tensor> adapter = Tensor::create(
      dtype, dims,
      std::make_shared<ForeignStorage>(object, dtype, byte_size(dtype, element_count(dims))));
  copy_notes(*adapter);
  return adapter;
}

nb::handle adapted_object(const Tensor& tensor) noexcept {
  const ForeignStorage* storage = foreign_storage(tensor);
  return storage ? storage->object() : nb::handle();
}

int visit_adapted_object(const Tensor& tensor, visitproc visit, void* arg) {
  if (TensorAccess::storage(tensor).use_count() == 1) Py_VISIT(adapted_object(tensor).ptr());
  return 0;
}

size_t adapter_count() noexcept { return live_adapters; }

void refresh_adapters(Object& subject) {
  for (const Ref<Tensor>& adapter : AdapterList(subject).adapters) copy_notes(*adapter);
}

void publish_names(Object& subject) {
  for (const Ref<Tensor>& adapter : AdapterList(subject).adapters) {
    const ForeignStorage& storage = *foreign_storage(*adapter);
    if (optional_name(*adapter) == storage.known_name) continue;
    storage.known_name = optional_name(*adapter);
    nb::setattr(storage.object(), "name", name_of(*adapter));
  }
}

}  // namespace onnxkit::python
