#include "fixed/export/layer_file.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "fixed/export/json_stream.h"
#include "onnxkit/tensor/elements.h"
#include "support/chunks.h"
#include "support/staged_file.h"

// The format is described in docs/fixed/layers.md.

namespace onnxkit::fixed {
namespace {

constexpr std::string_view kLayerFormat = "onnxkit.fixed.layers";
constexpr int kLayerFormatVersion = 1;
// A multiple of 8, so that a piece of packed elements starts at a byte.
constexpr uint64_t kElementsAtOnce = kChunkBytes / sizeof(int64_t);

class LayerWriter {
 public:
  LayerWriter(const QuantizeResult& result, Sink& sink, const std::function<void()>& checkpoint)
      : result_(result), json_(sink), checkpoint_(checkpoint) {}

  void write() {
    const std::optional<Description> description =
        result_.model ? read_description(*result_.model) : std::nullopt;
    if (!description) throw ArgumentError("there is no quantized model to export the layers of");
    const Graph& graph = result_.model->graph();
    json_.object([&] {
      json_.key("format").value(kLayerFormat);
      json_.key("version").value(kLayerFormatVersion);
      json_.line().key("scheme").object([&] { write_scheme(*description); });
      json_.line().key("proven").value(result_.is_proven());
      json_.key("assumptions").object([&] { write_assumptions(); });
      write_ports("inputs", graph.inputs(), description->inputs, description->float_io);
      write_ports("outputs", graph.outputs(), description->outputs, description->float_io);
      write_records("layers", result_.layers, &LayerWriter::write_layer);
      write_records("constants", constants_, &LayerWriter::write_constant);
    });
    json_.finish();
  }

 private:
  struct Constant {
    std::string_view name;
    const Tensor* tensor;
  };

  // An object for each item, on a line of its own.
  template <typename Items, typename Write>
  void write_records(std::string_view key, const Items& items, const Write& write_members) {
    json_.line().key(key).array([&] {
      for (const auto& item : items) {
        if (checkpoint_) checkpoint_();
        json_.line().object([&] { std::invoke(write_members, this, item); });
      }
    });
  }

  void write_scheme(const Description& description) {
    const Scheme& scheme = description.scheme;
    json_.key("base").value(scheme.base);
    json_.key("exponent").value(scheme.exponent);
    json_.key("scale").value(scheme.scale());
    json_.key("rounding").value(to_string(scheme.rounding));
    json_.key("max_bits").value(scheme.max_bits);
    json_.key("float_io").value(description.float_io);
  }

  void write_assumptions() {
    json_.key("input_ranges").array([&] {
      for (const auto& entry : result_.input_ranges) {
        json_.object([&] {
          json_.key("name").value(entry.first);
          json_.key("range").list(std::array{entry.second.lower, entry.second.upper});
        });
      }
    });
    json_.key("max_sizes").array([&] {
      for (const auto& entry : result_.max_sizes) {
        json_.object([&] {
          json_.key("name").value(entry.first);
          json_.key("size").value(entry.second);
        });
      }
    });
  }

  void write_ports(std::string_view key, std::span<Value* const> ports,
                   const std::vector<RealPort>& reals, bool float_io) {
    write_records(key, ports, [&](LayerWriter* /*self*/, const Value* port) {
      const auto real = std::ranges::find(reals, port->name(), &RealPort::name);
      json_.key("name").value(port->name());
      json_.key("dtype").value(to_string(port->dtype()));
      write_declared_shape(port->shape());
      json_.key("power").value(real != reals.end() && !float_io ? 1 : 0);
      json_.key("mask_limit").value(real != reals.end() ? real->mask_limit : std::nullopt);
      write_constant_mark(port->name(), port->is_initializer() ? port->const_value() : nullptr);
    });
  }

  void write_declared_shape(const Shape* shape) {
    json_.key("shape");
    if (!shape) return json_.null();
    json_.array([&] {
      for (const Dim& dim : shape->dims()) {
        if (dim.is_unknown()) {
          json_.null();
        } else {
          dim.is_static() ? json_.value(dim.number()) : json_.value(dim.name());
        }
      }
    });
  }

  void write_shape(const std::optional<Dims>& shape) {
    json_.key("shape");
    if (!shape) return json_.null();
    json_.array([&] {
      for (const Expr& size : *shape) {
        size.is_resolved() && !size.is_number() ? json_.value(to_string(size))
                                                : json_.value(size.number());
      }
    });
  }

  void write_layer(const LayerInfo& layer) {
    json_.key("name").value(layer.name);
    json_.key("op").value(layer.op);
    json_.key("opset").value(layer.opset);
    json_.key("is_index").value(layer.is_index);
    json_.key("attributes").object([&] {
      for (const Ref<Attr>& attr : layer.attrs) write_attribute(*attr);
    });
    json_.key("arguments").array([&] {
      for (const Argument& argument : layer.arguments)
        json_.object([&] { write_argument(argument); });
    });
    write_operands("inputs", layer.inputs);
    write_operands("outputs", layer.outputs);
    json_.key("rescale").value(layer.rescale);
    json_.key("clamp").value(layer.clamp);
    write_range("peak", layer.peak);
    json_.key("verdict").value(to_string(layer.verdict));
  }

  void write_argument(const Argument& argument) {
    json_.key("role").value(argument.role);
    json_.key("input").value(std::optional<uint64_t>(argument.input));
    json_.key("constant");
    argument.constant ? json_.object([&] { write_tensor(*argument.constant); }) : json_.null();
  }

  void write_operands(std::string_view key, const std::vector<Operand>& operands) {
    json_.key(key).array([&] {
      for (const Operand& operand : operands) json_.object([&] { write_operand(operand); });
    });
  }

  void write_operand(const Operand& operand) {
    json_.key("name").value(operand.name);
    if (!operand.role.empty()) json_.key("role").value(operand.role);
    json_.key("dtype").value(to_string(operand.dtype));
    write_shape(operand.shape);
    json_.key("power").value(operand.power);
    write_range("range", operand.range);
    write_constant_mark(operand.name, operand.constant.get());
  }

  void write_range(std::string_view key, const Range& range) {
    json_.key(key).list(std::array{to_int64(range.lower), to_int64(range.upper)});
    json_.key("bits").value(bits_of(range));
  }

  void write_constant_mark(std::string_view name, const Tensor* tensor) {
    json_.key("is_constant").value(tensor != nullptr);
    if (tensor && constant_names_.insert(name).second) constants_.push_back({name, tensor});
  }

  void write_attribute(const Attr& attr) {
    json_.key(attr.name());
    switch (attr.has_value() ? attr.type() : AttrType::kUndefined) {
      case AttrType::kInt:
        return json_.value(attr.as_int());
      case AttrType::kFloat:
        return json_.value(attr.as_float());
      case AttrType::kString:
        return json_.value(attr.as_string());
      case AttrType::kInts:
        return json_.list(attr.as_ints());
      case AttrType::kFloats:
        return json_.list(attr.as_floats());
      case AttrType::kStrings:
        return json_.list(attr.as_strings());
      case AttrType::kTensor:
        return json_.object([&] { write_tensor(attr.as_tensor()); });
      default:
        return json_.null();
    }
  }

  void write_constant(const Constant& constant) {
    json_.key("name").value(constant.name);
    write_tensor(*constant.tensor);
  }

  void write_tensor(const Tensor& tensor) {
    json_.key("dtype").value(to_string(tensor.dtype()));
    json_.key("shape").list(tensor.dims());
    json_.key("values");
    if (tensor.dtype() == DataType::kString) return json_.list(*tensor.strings());
    json_.array([&] { write_elements(tensor); });
  }

  void write_elements(const Tensor& tensor) {
    const DataType dtype = tensor.dtype();
    const auto storage = tensor.storage()->for_random_access();
    for (uint64_t first = 0; first < tensor.element_count(); first += kElementsAtOnce) {
      if (checkpoint_) checkpoint_();
      const uint64_t count = std::min(kElementsAtOnce, tensor.element_count() - first);
      Scratch piece(byte_size(dtype, count));
      storage->read(byte_size(dtype, first), piece.bytes());
      write_piece(
          *Tensor::from_buffer(dtype, {static_cast<int64_t>(count)}, std::move(piece).share()));
    }
  }

  void write_piece(const Tensor& piece) {
    if (is_floating_point(piece.dtype())) {
      for (const double number : to_doubles(piece)) json_.value(number);
    } else if (piece.dtype() == DataType::kUint64) {
      for (const uint64_t number : piece.values<uint64_t>()) json_.value(number);
    } else {
      for (const int64_t number : to_int64s(piece)) json_.value(number);
    }
  }

  const QuantizeResult& result_;
  JsonStream json_;
  const std::function<void()>& checkpoint_;
  std::vector<Constant> constants_;  // In the order of their first use.
  std::unordered_set<std::string_view> constant_names_;
};

}  // namespace

void write_layers(const QuantizeResult& result, Sink& sink,
                  const std::function<void()>& checkpoint) {
  LayerWriter(result, sink, checkpoint).write();
}

void export_layers(const QuantizeResult& result, const std::filesystem::path& path,
                   const std::function<void()>& checkpoint) {
  StagedFile file(path);
  write_layers(result, file.sink(), checkpoint);
  file.commit();
}

}  // namespace onnxkit::fixed
