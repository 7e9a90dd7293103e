#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "format/fields.h"
#include "format/message_access.h"
#include "format/text/syntax.h"
#include "format/text/tensor_printer.h"
#include "format/text/text_format.h"
#include "format/text/type_printer.h"
#include "format/value_info_list.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/text.h"
#include "onnxkit/ir/traversal.h"
#include "onnxkit/ir/unique_names.h"
#include "support/hash_map.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace text {
namespace {

// Takes every value name that the text will hold.
using ReserveNames = std::function<void(UniqueNames&)>;

// Whether onnx's parser takes an attribute value that starts with this name for a graph. It goes by
// the leading letters alone to spot a number, so "inf_loop" does not do.
bool starts_graph(std::string_view name) {
  const size_t letters = std::ranges::find_if_not(name, is_letter) - name.begin();
  const bool like_number =
      is_float_word(name.substr(0, letters)) && (letters == name.size() || name[letters] == '_');
  return is_word(name) && !is_type_word(name) && !like_number;
}

// A word that resembles the name and has no other meaning.
std::string to_word(std::string_view name) {
  std::string word(name);
  std::ranges::replace_if(word, std::not_fn(continues_word), '_');
  return starts_graph(word) ? word : '_' + word;
}

class Printer {
 public:
  Printer(Writer& out, const TensorPlacement& placement, ReserveNames reserve)
      : out_(out), losses_(out.losses()), placement_(placement), reserve_(std::move(reserve)) {}

  void print(const Model& model) {
    if (!model.training_info.empty()) {
      losses_.refuse("training info");
      out_ << "# The training info is not shown.\n";
    }
    losses_.note(Loss::kDeviceConfiguration, model.device_configurations.size());
    losses_.note_unknown_fields(model.unknown_fields());
    header(model);
    print(model.graph());
    out_ << "\n";
    for (const Ref<Function>& function : model.functions) {
      out_ << "\n";
      print(*function);
      out_ << "\n";
    }
  }

  void print(const Function& function) {
    const Graph& body = function.body();
    if (body.initializer_count() > 0) {
      losses_.refuse_broken(strformat("function {} has initializers, which ONNX does not allow",
                                      quote(to_string(function.id()))));
    }
    losses_.note_metadata(body);
    header(function);
    out_.name(function.id().type());
    if (!function.attrs().empty()) {
      out_ << " <";
      out_.join(function.attrs(), ", ", [&](const Ref<Attr>& attr) {
        if (attr->has_value() || attr->is_reference()) {
          print(*attr);
        } else {
          losses_.note_annotations(*attr);
          out_.name(attr->name());
        }
      });
      out_ << ">";
    }

    // A typed parameter adds an entry to value_info, so its type goes there only if that keeps the
    // entries in order.
    const std::vector<ValueInfoEntry> entries = value_info_list(body, true);
    std::span<const ValueInfoEntry> rest = entries;
    const auto parameter = [&](const Value* value) {
      const bool typed = !rest.empty() && rest.front().value == value && value->type();
      if (typed) rest = rest.subspan(1);
      declaration(*value, typed);
    };
    out_ << " (";
    out_.join(body.inputs(), ", ", parameter);
    out_ << ") => (";
    out_.join(body.outputs(), ", ", parameter);
    out_ << ") ";
    content(body, rest);
  }

  void print(const Graph& graph) {
    out_.name(graph.name());
    graph_after_name(graph);
  }

  void print(const Node& node) {
    losses_.note_annotations(node);
    losses_.note(Loss::kDeviceConfiguration, node.device_configurations().size());
    if (node.has_name()) {
      out_ << "[";
      out_.name(node.name());
      out_ << "] ";
    }
    out_.join(node.outputs(), ", ", [&](const Value* value) {
      const bool omitted = value->name().empty() && !value->has_uses() &&
                           !value->is_graph_output() && (value->has_name() || losses_.for_file());
      operand(omitted ? nullptr : value);
    });
    out_ << (node.outputs().empty() ? "= " : " = ");
    op(node.op());

    // Subgraphs are long, so they go last.
    const bool attributes_last = node.has_subgraphs();
    if (!attributes_last) attributes(node);
    out_ << " (";
    out_.join(node.inputs(), ", ", [&](const Value* value) { operand(value); });
    out_ << ")";
    if (attributes_last) attributes(node);
  }

  void print(const Attr& attr) {
    losses_.note_annotations(attr);
    out_.name(attr.name());
    if (needs_type(attr)) out_ << ": " << to_string(attr.type());
    out_ << " = ";
    if (attr.is_reference()) {
      if (attr.type() > AttrType::kTypeProtos || attr.type() < AttrType::kUndefined) {
        losses_.refuse(strformat("the unknown type of attribute {}", quote(attr.name())));
      }
      out_ << "@";
      out_.name(attr.reference_target());
    } else if (attr.has_value()) {
      attribute_value(attr);
    } else {
      losses_.refuse(strformat("attribute {}, which has no known value", quote(attr.name())));
      out_ << "?";
    }
  }

  void print(const Tensor& tensor) { print_tensor(tensor, tensor.name(), {}, placement_, out_); }

 private:
  // --- Headers. ---

  Writer& property(std::string_view key) {
    out_ << (std::exchange(in_header_, true) ? ",\n  " : "<\n  ") << key << ": ";
    return out_;
  }

  void string_property(std::string_view key, const std::optional<std::string>& text) {
    if (text) property(key).string(*text);
  }

  void opsets(const Graph& graph) {
    if (graph.opset_imports().empty()) return;
    property("opset_import") << "[";
    out_.join(graph.opset_imports(), ", ", [&](const OpsetImport& opset) {
      losses_.note_unknown_fields(opset.residue.unknown_fields);
      out_.string(opset.domain);
      out_ << " : ";
      out_.int64(opset.version);
    });
    out_ << "]";
  }

  void end_header() {
    if (std::exchange(in_header_, false)) out_ << "\n>\n";
  }

  void header(const Model& model) {
    if (model.ir_version != 0 || model.presence().has(field::model::kIrVersion)) {
      property("ir_version").int64(model.ir_version);
    }
    opsets(model.graph());
    string_property("producer_name", model.producer_name);
    string_property("producer_version", model.producer_version);
    string_property("domain", model.domain);
    if (model.model_version) property("model_version").int64(*model.model_version);
    string_property("doc_string", model.doc_string());
    if (!model.metadata_props().empty()) {
      property("metadata_props").string_pairs(model.metadata_props());
    }
    end_header();
  }

  void header(const Function& function) {
    const OpId id = function.id();
    if (!id.domain().empty() || function.body().presence().has(field::function::kDomain)) {
      property("domain").string(id.domain());
    }
    if (!id.overload().empty()) property("overload").string(id.overload());
    opsets(function.body());
    string_property("doc_string", function.body().doc_string());
    end_header();
  }

  // --- Values. ---

  // The result is valid until the next call.
  std::string_view name_of(const Value& value) {
    if (!value.name().empty()) return value.name();
    if (losses_.for_file()) {
      const Node* reader = value.has_uses() ? (*value.uses().begin()).node : nullptr;
      losses_.refuse_broken(reader ? strformat("{} reads a value with no name", describe(*reader))
                                   : "an input or an output of a graph has no name");
    }
    if (!names_) reserve_(names_.emplace());
    std::string& name = generated_[&value];
    if (name.empty()) name = names_->generate("unnamed");
    return name;
  }

  void operand(const Value* value) { out_.name(value ? name_of(*value) : std::string_view()); }

  void declaration(const Value& value, bool typed = true) {
    const std::string_view name = name_of(value);
    if (typed) losses_.note_annotations(value);
    typed = typed && print_type(value.type(), value.shape(), name, out_);
    if (typed) out_ << " ";
    if (!typed && is_type_word(name)) {
      out_.string(name);
    } else {
      out_.name(name);
    }
  }

  void declaration(const StrayValueInfo& stray) {
    const Ref<Value> value = decode_value_info(Source::memory(stray.encoded));
    losses_.note_annotations(*value);
    if (print_type(value->type(), value->shape(), stray.name, out_)) {
      out_ << " ";
      out_.name(stray.name);
    } else {
      out_.string(stray.name);
    }
  }

  void initializer(const Value& value) {
    if (const Tensor* tensor = value.const_value()) {
      print_tensor(*tensor, value.name(), value.name(), placement_, out_);
      return;
    }
    losses_.refuse_broken(strformat("initializer {} has no tensor", quote(value.name())));
    declaration(value);
    out_ << " = ?";
  }

  // --- Graphs. ---

  void interface(const Graph& graph, Listing listing, std::span<Value* const> values) {
    const std::vector<const StrayValueInfo*> strays = stray_declarations(graph, listing);
    size_t index = 0;
    out_ << "(";
    out_.join(values, ", ", [&](const Value* value) {
      if (const StrayValueInfo* stray = strays[index++]) {
        declaration(*stray);
      } else {
        declaration(*value);
      }
    });
    out_ << ")";
  }

  void graph_after_name(const Graph& graph) {
    losses_.note_annotations(graph);
    out_ << " ";
    interface(graph, Listing::kInput, graph.inputs());
    out_ << " => ";
    interface(graph, Listing::kOutput, graph.outputs());
    out_ << " ";
    content(graph, value_info_list(graph, false));
  }

  // The default of an input is listed with the other initializers, which keeps their order and lets
  // its dimensions differ from those that the input declares.
  void content(const Graph& graph, std::span<const ValueInfoEntry> value_info) {
    losses_.note(Loss::kQuantizationAnnotation, graph.quantization_annotations().size());
    bool listed = false;
    const auto start_entry = [&] {
      out_ << (std::exchange(listed, true) ? "," : "<");
      out_.new_line();
    };
    out_.indent();
    for (const Value* value : graph.initializers()) {
      start_entry();
      initializer(*value);
    }
    for (const ValueInfoEntry& entry : value_info) {
      if (entry.stray) {
        start_entry();
        declaration(*entry.stray);
      } else if (!entry.value->name().empty() || !losses_.for_file()) {
        start_entry();
        declaration(*entry.value);
      }
    }
    out_.outdent();
    if (listed) {
      out_.new_line();
      out_ << "> ";
    }

    out_ << "{";
    out_.indent();
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      out_.new_line();
      print(*node);
    }
    out_.outdent();
    out_.new_line();
    out_ << "}";
  }

  // --- Nodes and attributes. ---

  void op(OpId id) {
    if (!id.domain().empty()) {
      out_.dotted_name(id.domain());
      out_ << ".";
    }
    out_.name(id.type());
    if (!id.overload().empty()) {
      out_ << ":";
      out_.name(id.overload());
    }
  }

  void attributes(const Node& node) {
    if (node.attrs().empty()) return;
    out_ << " <";
    out_.join(node.attrs(), ", ", [&](const Attr* attr) { print(*attr); });
    out_ << ">";
  }

  // Whether the value alone leaves the type open.
  static bool needs_type(const Attr& attr) {
    if (!attr.has_value()) return attr.type() != AttrType::kUndefined;
    switch (attr.type()) {
      case AttrType::kInts:
        return attr.as_ints().empty();
      case AttrType::kFloats:
        return attr.as_floats().empty();
      case AttrType::kStrings:
        return attr.as_strings().empty();
      case AttrType::kTensors:
      case AttrType::kSparseTensors:
      case AttrType::kGraphs:
      case AttrType::kTypeProtos:
        return true;
      default:
        return false;
    }
  }

  template <typename Items, typename Print>
  void list(const Items& items, const Print& item) {
    out_ << "[";
    out_.join(items, ", ", item);
    out_ << "]";
  }

  void attribute_value(const Attr& attr) {
    const auto number = [&](double value) { out_.float32(static_cast<float>(value), true); };
    const auto type = [&](const TypeAndShape& value) {
      if (print_type(value.type.get(), value.shape.get(), attr.name(), out_)) return;
      losses_.refuse(strformat("the empty type in attribute {}", quote(attr.name())));
      out_ << "?";
    };
    switch (attr.type()) {
      case AttrType::kInt:
        return out_.int64(attr.as_int());
      case AttrType::kInts:
        return list(attr.as_ints(), [&](int64_t value) { out_.int64(value); });
      case AttrType::kFloat:
        return number(attr.as_float());
      case AttrType::kFloats:
        return list(attr.as_floats(), number);
      case AttrType::kString:
        return out_.string(attr.as_string());
      case AttrType::kStrings:
        return list(attr.as_strings(), [&](const std::string& value) { out_.string(value); });
      case AttrType::kTensor:
      case AttrType::kSparseTensor:
        return constant(attr.as_tensor(), attr);
      case AttrType::kTensors:
      case AttrType::kSparseTensors:
        return list(attr.tensors(), [&](const Ref<Tensor>& value) { constant(*value, attr); });
      case AttrType::kGraph:
        return subgraph(attr.as_graph());
      case AttrType::kGraphs:
        return list(attr.graphs(), [&](const Graph* value) { subgraph(*value); });
      case AttrType::kTypeProto:
        return type(attr.as_type());
      default:
        return list(attr.as_types(), type);
    }
  }

  // In an attribute, onnx's parser takes no quotes around the name of a tensor or a graph. Nothing
  // refers to either, so a file gets a name that it does take.
  void constant(const Tensor& tensor, const Attr& attr) {
    if (losses_.for_file() && !tensor.name().empty() && !is_word(tensor.name())) {
      losses_.note(Loss::kLabel);
      print_tensor(tensor, to_word(tensor.name()), attr.name(), placement_, out_);
    } else {
      print_tensor(tensor, tensor.name(), attr.name(), placement_, out_);
    }
  }

  void subgraph(const Graph& graph) {
    check_nesting(++depth_, "graphs");
    if (starts_graph(graph.name())) {
      out_ << graph.name();
    } else if (losses_.for_file()) {
      losses_.note(Loss::kLabel);
      out_ << to_word(graph.name());
    } else {
      out_.string(graph.name());
    }
    graph_after_name(graph);
    --depth_;
  }

  Writer& out_;
  Losses& losses_;
  const TensorPlacement& placement_;
  ReserveNames reserve_;
  std::optional<UniqueNames> names_;  // Filled when the first name has to be made up.
  HashMap<const Value*, std::string> generated_;
  size_t depth_ = 0;
  bool in_header_ = false;
};

void reserve_names(const Attr& attr, UniqueNames& names) {
  for (Graph* graph : attr.graphs()) names.reserve_value_names(*graph);
}

template <typename Subject>
std::vector<std::string> print_file(const Subject& subject, const TensorPlacement& placement,
                                    Sink& sink) {
  Losses losses(true);
  Writer out(sink, losses);
  Printer(out, placement, {}).print(subject);
  out.flush();
  return losses.warnings();
}

template <typename Subject>
std::string show(const Subject& subject, ReserveNames reserve) {
  StringSink sink;
  Losses losses(false);
  Writer out(sink, losses);
  const TensorPlacement placement;
  Printer(out, placement, std::move(reserve)).print(subject);
  out.flush();
  return std::move(sink.str());
}

}  // namespace
}  // namespace text

std::vector<std::string> print_model(const Model& model, const TensorPlacement& placement,
                                     Sink& sink) {
  return text::print_file(model, placement, sink);
}

std::vector<std::string> print_message(Message message, Sink& sink) {
  const auto print = [&]<typename Subject>(const Subject* subject) -> std::vector<std::string> {
    if constexpr (std::is_same_v<Subject, Model> || std::is_same_v<Subject, Function> ||
                  std::is_same_v<Subject, Graph> || std::is_same_v<Subject, Node> ||
                  std::is_same_v<Subject, Tensor>) {
      return text::print_file(*subject, TensorPlacement(), sink);
    } else {
      throw FormatError(strformat("a lone {} cannot be written in the ONNX text syntax",
                                  MessageAccess::type_name(message)));
    }
  };
  return std::visit(print, MessageAccess::subject(message));
}

std::string to_text(const Model& model) {
  return text::show(model, [&](UniqueNames& names) {
    for_each_root_graph(model, [&](Graph& root) { names.reserve_value_names(root); });
  });
}

std::string to_text(const Function& function) {
  return text::show(function, [&](UniqueNames& names) {
    names.reserve_value_names(function.body());
    for (const Ref<Attr>& attr : function.attrs()) text::reserve_names(*attr, names);
  });
}

std::string to_text(const Graph& graph) {
  return text::show(graph, [&](UniqueNames& names) {
    names.reserve_value_names(const_cast<Graph&>(graph));  // It only reads the graph.
  });
}

std::string to_text(const Node& node) {
  return text::show(node, [&](UniqueNames& names) {
    for (const Value* value : node.inputs()) {
      if (value) names.reserve(value->name());
    }
    for (const Value* value : node.outputs()) names.reserve(value->name());
    for (const Attr* attr : node.attrs()) text::reserve_names(*attr, names);
  });
}

std::string to_text(const Attr& attr) {
  return text::show(attr, [&](UniqueNames& names) { text::reserve_names(attr, names); });
}

std::string to_text(const Tensor& tensor) { return text::show(tensor, {}); }

}  // namespace onnxkit
