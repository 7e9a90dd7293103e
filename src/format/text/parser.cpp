#include <bit>
#include <string>
#include <utility>

#include "format/attr_fields.h"
#include "format/fields.h"
#include "format/text/scanner.h"
#include "format/text/syntax.h"
#include "format/text/tensor_parser.h"
#include "format/text/text_format.h"
#include "format/text/type_parser.h"
#include "format/wire_writer.h"
#include "onnxkit/format/binary.h"
#include "onnxkit/format/text.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit {
namespace text {
namespace {

// An attribute type, and the type of a list of those.
struct AttrKind {
  AttrType single;
  AttrType list;
};

constexpr AttrKind kAttrKinds[] = {
    {AttrType::kInt, AttrType::kInts},
    {AttrType::kFloat, AttrType::kFloats},
    {AttrType::kString, AttrType::kStrings},
    {AttrType::kTensor, AttrType::kTensors},
    {AttrType::kGraph, AttrType::kGraphs},
    {AttrType::kTypeProto, AttrType::kTypeProtos},
    {AttrType::kSparseTensor, AttrType::kSparseTensors},
};

// The type is not kUndefined.
const AttrKind& kind_of(AttrType type) {
  const AttrKind* kind = kAttrKinds;
  while (kind->single != type && kind->list != type) ++kind;
  return *kind;
}

// Recursive descent. Each method that is named after a message writes that message's fields, in the
// order that the text gives them, and sets just those that onnx's own parser sets.
class Parser {
 public:
  static std::string to_wire(std::string_view text, void (Parser::*item)()) {
    Parser parser(text);
    (parser.*item)();
    parser.in_.expect_end();
    return std::move(parser.out_.structure());
  }

  void model() {
    if (in_.accept('<')) {
      in_.items('>', [&] { model_property(); });
    } else if (!in_.at_name()) {
      in_.fail_expecting("a model, which starts with '<' or the name of its graph");
    }
    out_.message(field::model::kGraph, [&] { graph(); });
    while (!in_.at_end()) {
      if (in_.peek() != '<' && !in_.at_name()) in_.fail_expecting("a function or the end");
      out_.message(field::model::kFunctions, [&] { function(); });
    }
  }

  void function() {
    if (in_.accept('<')) in_.items('>', [&] { function_property(); });
    out_.bytes(field::function::kName, in_.name("the name of a function"));
    if (in_.accept('<')) in_.items('>', [&] { function_attribute(); });
    function_parameters(field::function::kInput);
    in_.expect("=>");
    function_parameters(field::function::kOutput);
    if (in_.accept('<')) {
      in_.items_or_none('>', [&] { write(field::function::kValueInfo, declaration()); });
    }
    nodes(field::function::kNode);
  }

  void graph() {
    out_.bytes(field::graph::kName, in_.name("the name of a graph"));
    if (in_.accept('(')) {
      in_.items_or_none(')', [&] {
        const Declaration input = declaration();
        write(field::graph::kInput, input);
        if (in_.peek() == '=') initializer(input);
      });
    } else if (in_.peek() != '=') {
      in_.fail_expecting("'(' and the graph's inputs");
    }
    in_.expect("=>");
    in_.expect("(");
    in_.items_or_none(')', [&] { write(field::graph::kOutput, declaration()); });
    if (in_.accept('<')) {
      in_.items_or_none('>', [&] {
        const Declaration value = declaration();
        if (in_.peek() == '=') {
          initializer(value);
        } else {
          write(field::graph::kValueInfo, value);
        }
      });
    }
    nodes(field::graph::kNode);
  }

  void node() {
    if (in_.accept('[')) {
      out_.bytes(field::node::kName, in_.peek() == ']' ? "" : in_.name("the name of a node"));
      in_.expect("]");
    }
    names(field::node::kOutput);
    in_.expect("=", "',' or '='");
    op();
    const bool attributes_first = attributes();
    in_.expect("(");
    names(field::node::kInput);
    in_.expect(")", "',' or ')'");
    if (!attributes_first) attributes();
  }

  void tensor() {
    type_.read(in_);
    tensor_after_type();
  }

  void type() {
    type_.read(in_);
    out_.raw(type_.encoded());
  }

 private:
  // A name, with the type in type_ if it has one. Valid until the next string or type is read.
  struct Declaration {
    std::string_view name;
    bool typed;
  };

  explicit Parser(std::string_view text) : in_(text) {}

  // --- Headers. ---

  bool property(std::string_view key) {
    if (in_.peek_word() != key) return false;
    in_.expect(key);
    in_.expect(":");
    return true;
  }

  bool string_property(std::string_view key, uint32_t field) {
    if (!property(key)) return false;
    out_.bytes(field, in_.string("a string"));
    return true;
  }

  void model_property() {
    if (property("ir_version")) {
      out_.integer(field::model::kIrVersion, in_.int64("an integer"));
    } else if (property("model_version")) {
      out_.integer(field::model::kModelVersion, in_.int64("an integer"));
    } else if (property("opset_import")) {
      opsets(field::model::kOpsetImport);
    } else if (property("metadata_props")) {
      read_string_pairs(in_, field::model::kMetadataProps, out_);
    } else if (!string_property("producer_name", field::model::kProducerName) &&
               !string_property("producer_version", field::model::kProducerVersion) &&
               !string_property("domain", field::model::kDomain) &&
               !string_property("doc_string", field::model::kDocString)) {
      in_.fail_expecting(
          "ir_version, opset_import, producer_name, producer_version, domain, model_version, "
          "doc_string or metadata_props");
    }
  }

  void function_property() {
    if (property("opset_import")) {
      opsets(field::function::kOpsetImport);
    } else if (!string_property("domain", field::function::kDomain) &&
               !string_property("overload", field::function::kOverload) &&
               !string_property("doc_string", field::function::kDocString)) {
      in_.fail_expecting("domain, overload, opset_import or doc_string");
    }
  }

  void opsets(uint32_t field) {
    in_.expect("[");
    in_.items_or_none(']', [&] {
      out_.message(field, [&] {
        out_.bytes(field::opset::kDomain, in_.string("a domain in double quotes"));
        in_.expect(":");
        out_.integer(field::opset::kVersion, in_.int64("a version number"));
      });
    });
  }

  // --- Values. ---

  Declaration declaration() {
    const std::string_view word = in_.peek_word();
    if (is_type_word(word)) {
      type_.read(in_);
      return {in_.name("a name"), true};
    }
    if (!word.empty()) {
      // What follows shows that it was meant as a type.
      const char next = in_.peek_past_name();
      if (next == '[' || next == '(' || starts_word(next)) in_.fail_expecting("a type");
    }
    return {in_.name("a type or a name"), false};
  }

  void write(uint32_t field, const Declaration& value) {
    out_.message(field, [&] {
      out_.bytes(field::value_info::kName, value.name);
      if (value.typed) out_.bytes(field::value_info::kType, type_.encoded());
    });
  }

  void initializer(const Declaration& value) {
    if (!value.typed) {
      in_.fail_at(in_.position(), strformat("the initializer {} needs a type", quote(value.name)));
    }
    in_.expect("=");
    out_.message(field::graph::kInitializer,
                 [&] { read_tensor_content(in_, type_, value.name, out_); });
  }

  void tensor_after_type() {
    const std::string_view name = in_.at_name() ? in_.name("a name") : "";
    in_.accept('=');
    read_tensor_content(in_, type_, name, out_);
  }

  void function_parameters(uint32_t field) {
    in_.expect("(");
    in_.items_or_none(')', [&] {
      // Here a name can be spelled like a type.
      const char next = in_.peek_past_name();
      const Declaration value =
          next == ',' || next == ')' ? Declaration{in_.name("a name"), false} : declaration();
      out_.bytes(field, value.name);
      if (value.typed) write(field::function::kValueInfo, value);
    });
  }

  // --- Nodes. ---

  void nodes(uint32_t field) {
    in_.expect("{");
    while (!in_.accept('}')) {
      const char next = in_.peek();
      if (!in_.at_name() && next != '[' && next != ',' && next != '=') {
        in_.fail_expecting("a node or '}'");
      }
      out_.message(field, [&] { node(); });
    }
  }

  // An entry may be left blank if a comma follows it, so "a,,b" has three and "a," has one.
  void names(uint32_t field) {
    do {
      if (in_.at_name()) {
        out_.bytes(field, in_.name("a name"));
      } else if (in_.peek() == ',') {
        out_.bytes(field, {});
      }
    } while (in_.accept(','));
  }

  void op() {
    domain_.clear();
    std::string_view part = in_.name("an operator");
    while (in_.accept('.')) {
      if (!domain_.empty()) domain_ += '.';
      domain_ += part;
      part = in_.name("an operator");
    }
    out_.bytes(field::node::kOpType, part);
    out_.bytes(field::node::kDomain, domain_);
    if (in_.accept(':')) out_.bytes(field::node::kOverload, in_.name("an overload"));
  }

  // --- Attributes. ---

  bool attributes() {
    if (!in_.accept('<')) return false;
    in_.items('>', [&] { out_.message(field::node::kAttribute, [&] { attribute(); }); });
    return true;
  }

  void function_attribute() {
    if (const char next = in_.peek_past_name(); next == ':' || next == '=') {
      out_.message(field::function::kAttributeProto, [&] { attribute(); });
    } else {
      out_.bytes(field::function::kAttribute, in_.name("the name of an attribute"));
    }
  }

  void attribute() {
    out_.bytes(field::attr::kName, in_.name("the name of an attribute"));
    AttrType type = in_.accept(':') ? attribute_type() : AttrType::kUndefined;
    in_.expect("=");
    if (in_.accept('@')) {
      out_.bytes(field::attr::kRefAttrName, in_.name("the name of an attribute"));
    } else if (in_.peek() == '[') {
      type = attribute_list(type);
    } else {
      type = attribute_value(type, false);
    }
    if (type != AttrType::kUndefined) out_.integer(field::attr::kType, static_cast<int64_t>(type));
  }

  AttrType attribute_type() {
    const std::string_view word = in_.peek_word();
    for (const AttrKind& kind : kAttrKinds) {
      for (const AttrType type : {kind.single, kind.list}) {
        if (word != to_string(type)) continue;
        in_.expect(word);
        return type;
      }
    }
    in_.fail_expecting("an attribute type, such as int, floats or tensor");
  }

  // Unless it is declared, the type is that of the first entry.
  AttrType attribute_list(AttrType declared) {
    const size_t position = in_.position();
    in_.expect("[");
    if (in_.accept(']')) {
      if (declared == AttrType::kUndefined || declared != kind_of(declared).list) {
        in_.fail_at(position, "an empty list needs a list type, as in 'axes: ints = []'");
      }
      return declared;
    }
    AttrType type = declared == AttrType::kUndefined ? declared : kind_of(declared).single;
    in_.items(']', [&] { type = attribute_value(type, true); });
    return kind_of(type).list;
  }

  // What kind of value is next. It reads the type that a tensor or a type starts with.
  AttrType start_value(AttrType wanted) {
    if (in_.at_name()) {
      const std::string_view word = in_.peek_word();
      if (wanted != AttrType::kGraph && is_type_word(word)) {
        type_.read(in_);
        const bool has_content = in_.at_name() || in_.peek() == '{' || in_.peek() == '=';
        return has_content ? AttrType::kTensor : AttrType::kTypeProto;
      }
      if (const char next = in_.peek_past_name(); next == '(' || next == '=') {
        return AttrType::kGraph;
      }
      if (word.empty()) return AttrType::kString;
      if (is_float_word(word)) return AttrType::kFloat;
    } else if (is_digit(in_.peek()) || in_.peek() == '-' || in_.peek() == '.') {
      return wanted != AttrType::kFloat && in_.at_integer() ? AttrType::kInt : AttrType::kFloat;
    }
    in_.fail_expecting("a number, a string, a tensor, a type or a graph");
  }

  AttrType attribute_value(AttrType wanted, bool in_list) {
    const size_t position = in_.position();
    const AttrType type = start_value(wanted);
    if (wanted != AttrType::kUndefined && wanted != type) {
      const bool mixed = in_list && wanted == AttrType::kInt && type == AttrType::kFloat;
      in_.fail_at(position,
                  strformat("expected a value of type {}, but found one of type {}{}",
                            to_string(wanted), to_string(type),
                            mixed ? "; a list of floats starts with one, such as 1.0" : ""));
    }
    const uint32_t field =
        kAttrValueFields[static_cast<size_t>(in_list ? kind_of(type).list : type)];
    switch (type) {
      case AttrType::kInt:
        out_.integer(field, in_.int64("an integer"));
        break;
      case AttrType::kFloat:
        out_.fixed32(field, std::bit_cast<uint32_t>(in_.float32("a number")));
        break;
      case AttrType::kString:
        out_.bytes(field, in_.string("a string"));
        break;
      case AttrType::kTensor:
        out_.message(field, [&] { tensor_after_type(); });
        break;
      case AttrType::kGraph:
        check_nesting(++depth_, "graphs");
        out_.message(field, [&] { graph(); });
        --depth_;
        break;
      default:
        out_.bytes(field, type_.encoded());
    }
    return type;
  }

  Scanner in_;
  WireWriter out_;
  ParsedType type_;
  std::string domain_;
  size_t depth_ = 0;
};

LoadOptions as_binary(LoadOptions options) {
  options.format = Format::kBinary;
  return options;
}

Source wire(std::string_view text, void (Parser::*item)()) {
  return Source::memory(Parser::to_wire(text, item));
}

}  // namespace
}  // namespace text

using text::as_binary;
using text::Parser;
using text::wire;

std::string text_to_wire(std::string_view text, std::string_view type) {
  if (type == "ModelProto") return Parser::to_wire(text, &Parser::model);
  if (type == "FunctionProto") return Parser::to_wire(text, &Parser::function);
  if (type == "GraphProto") return Parser::to_wire(text, &Parser::graph);
  if (type == "NodeProto") return Parser::to_wire(text, &Parser::node);
  if (type == "TensorProto") return Parser::to_wire(text, &Parser::tensor);
  if (type == "TypeProto") return Parser::to_wire(text, &Parser::type);
  throw FormatError(strformat("a lone {} cannot be read from the ONNX text syntax", type));
}

Ref<Model> parse_model(std::string_view text, const LoadOptions& options) {
  return decode_model(wire(text, &Parser::model), as_binary(options));
}

Ref<Function> parse_function(std::string_view text, const LoadOptions& options) {
  return decode_function(wire(text, &Parser::function), as_binary(options));
}

Ref<Graph> parse_graph(std::string_view text, const LoadOptions& options) {
  return decode_graph(wire(text, &Parser::graph), as_binary(options));
}

Ref<Node> parse_node(std::string_view text, const LoadOptions& options) {
  return decode_node(wire(text, &Parser::node), as_binary(options));
}

Ref<Tensor> parse_tensor(std::string_view text, const LoadOptions& options) {
  return decode_tensor(wire(text, &Parser::tensor), as_binary(options));
}

TypeAndShape parse_type(std::string_view text) { return decode_type(wire(text, &Parser::type)); }

}  // namespace onnxkit
