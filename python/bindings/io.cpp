// Messages, text and files.

#include "onnxkit/format/io.h"

#include <algorithm>

#include "buffers.h"
#include "define.h"
#include "foreign_tensor.h"
#include "format/encode/encoder.h"
#include "format/format_names.h"
#include "format/staged_data.h"
#include "native_call.h"
#include "onnxkit/format/text.h"
#include "onnxkit/support/error.h"
#include "support/strings.h"

namespace onnxkit::python {
namespace {

namespace fs = std::filesystem;

// Handing over the GIL costs more than decoding a message smaller than this.
constexpr size_t kSmallestLongMessage = 64 << 10;

// For work that makes new objects, which no other thread can know of yet.
template <typename Make>
nb::object make_unlocked(bool is_long, const Make& make) {
  const NativeCall call;
  const auto made = [&] {
    const BlockingCall blocking(is_long);
    return make();
  }();
  return to_python(made);
}

LoadOptions deferred(std::optional<fs::path> folder) {
  LoadOptions options;
  options.data_dir = std::move(folder);
  options.defer_external_data = true;
  return options;
}

Format as_format(nb::handle name) { return format_named(as_text(name)); }

nb::object decode_source(const std::string& kind, const Source& source, const LoadOptions& options,
                         bool is_long) {
  const auto run = [&](auto* decoder) {
    return make_unlocked(is_long, [&] { return decoder(source, options); });
  };
  if (kind == "ModelProto") {
    free_dead_graphs();
    return run(decode_model);
  }
  if (kind == "FunctionProto") return run(decode_function);
  if (kind == "GraphProto") return run(decode_graph);
  if (kind == "NodeProto") return run(decode_node);
  if (kind == "AttributeProto") return run(decode_attr);
  if (kind == "TensorProto") return run(decode_tensor);
  if (kind == "SparseTensorProto") return run(decode_sparse_tensor);
  if (kind == "ValueInfoProto") return to_python(decode_value_info(source, options));
  if (kind != "TypeProto") throw ArgumentError(quote(kind) + " is no kind of message that is read");
  const TypeAndShape type = decode_type(source, options);
  return nb::make_tuple(to_python(type.type), to_python(type.shape));
}

nb::object decode(nb::handle kind, nb::handle message, nb::handle folder, nb::handle format) {
  const Buffer buffer = borrow_buffer(message);
  LoadOptions options = deferred(as_path(folder));
  options.format = as_format(format);
  return decode_source(as_text(kind), Source::memory(buffer), options,
                       buffer.bytes.size() >= kSmallestLongMessage);
}

nb::object decode_file(nb::handle kind, nb::handle path, nb::handle format, nb::handle copy_up_to) {
  LoadOptions options = deferred(std::nullopt);
  options.format = as_format(format);
  options.copy_up_to = as_count(copy_up_to);
  return decode_source(as_text(kind), Source::file(as_path(path)), options, true);
}

class MemorySink final : public Sink {
 public:
  explicit MemorySink(MutableBytes room) : room_(room) {}

  void write(Bytes bytes) override { std::ranges::copy(bytes, take(bytes.size()).begin()); }
  void write_file_range(const InputFile& file, uint64_t offset, uint64_t size) override {
    file.read(offset, take(size));
  }

 private:
  MutableBytes take(uint64_t size) {
    if (size > room_.size()) throw FormatError("a tensor wrote more bytes than it has");
    return std::exchange(room_, room_.subspan(size)).first(size);
  }

  MutableBytes room_;
};

// The bytes, and the warnings.
nb::object encode_message(Message message) {
  const NativeCall call;
  std::vector<std::string> warnings;
  WireWriter out;
  const TensorPlacement in_place;
  Encoder encoder(out, in_place);
  encoder.skip_missing_initializers(warnings);
  encoder.write(message);
  require_readable_size(out, "save the model to a file, which can have external data");
  const nb::object bytes = make_bytes(out.size(), [&](MutableBytes room) {
    MemorySink sink(room);
    ProgressSink interruptible({});
    interruptible.set_target(sink);
    out.write_to(interruptible);
  });
  return nb::make_tuple(bytes, to_tuple(warnings));
}

Message message_for(const Object& object) {
  if (const auto* model = exactly<Model>(object)) return *model;
  if (const auto* function = exactly<Function>(object)) return *function;
  if (const auto* graph = exactly<Graph>(object)) return *graph;
  if (const auto* node = exactly<Node>(object)) return *node;
  if (const auto* attr = exactly<Attr>(object)) return *attr;
  if (const auto* value = exactly<Value>(object)) return *value;
  if (const auto* tensor = exactly<Tensor>(object)) return *tensor;
  throw nb::type_error("that is not a message of its own");
}

template <typename Write>
nb::object with_message(nb::handle wrapper, const Write& write) {
  Object* native = unwrap(wrapper.ptr());
  const Ref<Object> subject = native ? Ref<Object>(native) : Ref<Object>(as_tensor(wrapper));
  const EditLock lock(*subject);
  if (native) refresh_adapters(*subject);
  return write(message_for(*subject));
}

nb::object encode_object(nb::handle wrapper) { return with_message(wrapper, encode_message); }

// To a path, or to a function that takes bytes. Returns the warnings.
nb::object write_object(nb::handle wrapper, nb::handle target, nb::handle format_name) {
  const Format format = as_format(format_name);
  std::optional<fs::path> path;
  if (!PyCallable_Check(target.ptr())) path = as_path(target);
  return with_message(wrapper, [&](Message message) -> nb::object {
    const NativeCall call;
    FunctionSink sink(target);
    return to_tuple(path ? encode_to_file(message, *path, format) : encode(message, sink, format));
  });
}

// From an onnxkit._data_options.DataOptions.
SaveOptions as_save_options(nb::handle given) {
  SaveOptions options;
  const nb::object name = given.attr("name");
  options.external_data = name.is_none() ? ExternalDataMode::kKeep : ExternalDataMode::kAlways;
  if (!name.is_none()) options.data_name = as_path(name);
  options.size_threshold = as_count(given.attr("size_threshold"));
  if (const uint64_t alignment = as_count(given.attr("alignment"))) options.alignment = alignment;
  options.alignment_threshold = as_count(given.attr("alignment_threshold"));
  options.external_attributes = as_flag(given.attr("attributes"));
  options.max_data_file_bytes = as_count(given.attr("max_file_size"));
  options.skip_missing_initializers = true;
  if (nb::object callback = given.attr("callback"); !callback.is_none()) {
    options.before_external_tensor = [callback = std::move(callback)](const DataPlacement& at) {
      callback(to_python(at.tensor), to_python(at.location), at.offset, at.index, at.count,
               at.index_in_file, at.count_in_file);
    };
  }
  return options;
}

nb::object save_model(nb::handle wrapper, nb::handle target, nb::handle format, nb::handle given) {
  const fs::path path = as_path(target);
  SaveOptions options = as_save_options(given);
  options.format = as_format(format);
  auto& model = read<Model>(wrapper);
  const EditLock lock(model);
  refresh_adapters(model);
  // Text is written while types and shapes are being read, and the lock does not cover those.
  const NativeCall call(options.format != Format::kText);
  const SaveResult result = save(model, path, options);
  return nb::make_tuple(to_python(result.data_path.native()), result.too_large_for_one_file,
                        to_tuple(result.warnings));
}

// Returns the location and the offset of each tensor.
nb::object write_data(nb::handle items, nb::handle folder_name, nb::handle given) {
  const fs::path folder = as_path(folder_name);
  const SaveOptions options = as_save_options(given);
  const std::vector<Ref<Tensor>> held = as_vector(as_tuple(items), as_tensor);
  std::vector<const Tensor*> tensors;
  tensors.reserve(held.size());
  for (const Ref<Tensor>& tensor : held) tensors.push_back(tensor.get());
  check_layout_options(options);
  check_data_name(options.data_name, folder);
  DataLayout layout(tensors, options);
  layout.set_location(options.data_name);

  // With no model file to switch over in one step, several files cannot be replaced together.
  for (size_t i = 0; layout.file_count() > 1 && i < layout.file_count(); ++i) {
    const fs::path path = folder / layout.location(i);
    if (entry_exists(path)) throw_system_error("write", path.native(), EEXIST);
  }
  const NativeCall call;
  ProgressSink progress({});
  StagedData data;
  data.write(layout, folder, options, progress);
  try {
    data.commit();
  } catch (const Error&) {
    data.remove_new_files();
    throw;
  }
  return to_tuple(tensors, [&](const Tensor* tensor) {
    const Metadata& entries = *layout.external_entries(*tensor);
    return nb::make_tuple(to_python(*entries.find("location")),
                          std::stoull(*entries.find("offset")));
  });
}

}  // namespace

void bind_io(nb::module_& module) {
  module.def("decode", decode, nb::arg("kind"), nb::arg("message"), nb::arg("folder"),
             nb::arg("format") = "protobuf");
  module.def("decode_file", decode_file);
  module.def("format_of",
             [](nb::handle path) { return to_python(format_name(format_of(as_path(path)))); });
  module.def("write_message", write_object);
  module.def("encode", encode_object);
  module.def("encode_type", [](nb::handle type) {
    const TypeAndShape message{&read<Type>(type), nullptr};
    return encode_message(message);
  });
  module.def("parse_model", [](nb::handle source) {
    const std::string text = as_bytes(source);
    free_dead_graphs();
    return make_unlocked(text.size() >= kSmallestLongMessage,
                         [&] { return parse_model(text, deferred("")); });
  });
  module.def("model_to_text", [](nb::handle wrapper) {
    auto& model = read<Model>(wrapper);
    const EditLock lock(model);
    refresh_adapters(model);
    return to_python(to_text(model));
  });
  module.def("load", [](nb::handle source, nb::handle format, nb::handle trusted_dirs,
                        nb::handle allow_hard_links, nb::handle copy_up_to) {
    const fs::path path = as_path(source);
    LoadOptions options = deferred(std::nullopt);
    options.format = as_format(format);
    options.allow_hard_links = as_flag(allow_hard_links);
    options.copy_up_to = as_count(copy_up_to);
    for (const nb::handle each : as_tuple(trusted_dirs)) {
      options.trusted_dirs.emplace_back(as_path(each));
    }
    free_dead_graphs();
    return make_unlocked(true, [&] { return load(path, options); });
  });
  module.def("save", save_model);
  module.def("write_data", write_data);
}

}  // namespace onnxkit::python
