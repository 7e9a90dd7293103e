#include "format/decode/graph_builder.h"

#include "format/encode/encoder.h"
#include "format/fields.h"
#include "support/hash.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit::decoding {

namespace f = field::node;

GraphBuilder::GraphBuilder(Graph& graph, DecodeContext& context, Scope* outer)
    : graph_(graph), context_(context), scope_{outer, outer ? outer->depth + 1 : 0, {}} {
  check_nesting(scope_.depth, "graphs");
}

void GraphBuilder::define(Value& value) {
  if (value.name().empty()) return;
  if (!scope_.values.try_emplace(value.name(), &value).second) has_redefinitions_ = true;
}

Value& GraphBuilder::create_value(std::string_view name) {
  Value& value = IrAccess::create_value_beside(graph_);
  IrAccess::set_bare_name(value, name);
  return value;
}

Value& GraphBuilder::add_input(std::string_view name) {
  Value& value = graph_.add_input(name);
  define(value);
  return value;
}

void GraphBuilder::add_initializers(const std::vector<Ref<Tensor>>& tensors, size_t node_count) {
  scope_.values.reserve(scope_.values.size() + tensors.size() + node_count);
  if (!tensors.empty()) IrAccess::reserve_initializers(graph_, tensors.size());
  for (const Ref<Tensor>& tensor : tensors) {
    const auto found = scope_.values.find(tensor->name());
    if (found == scope_.values.end() || found->second->is_initializer()) {
      define(graph_.add_initializer(tensor->name(), tensor));  // Refuses a second one of a name.
    } else {
      found->second->set_const_value(tensor);
      graph_.register_initializer(*found->second);
    }
  }
}

void GraphBuilder::add_nodes(const std::vector<std::string_view>& nodes) {
  for (const std::string_view bytes : nodes) create_node(bytes);

  Node* node = graph_.first_node();
  for (const std::string_view bytes : nodes) {
    complete_node(*node, bytes);
    // In a graph that assigns a name twice, which is invalid, readers get the latest value.
    for (size_t i = 0; has_redefinitions_ && i < node->outputs().size(); ++i) {
      Value* value = node->output(i);
      if (!value->name().empty()) scope_.values[value->name()] = value;
    }
    node = node->next();
  }
}

OpId GraphBuilder::intern(std::string_view domain, std::string_view type,
                          std::string_view overload) {
  if (!domain.empty() || !overload.empty()) return {domain, type, overload};
  if (const auto found = standard_ops_.find(type); found != standard_ops_.end())
    return found->second;
  const OpId op(domain, type);
  standard_ops_.emplace(op.type(), op);
  return op;
}

void GraphBuilder::create_node(std::string_view bytes) {
  std::string_view domain;
  std::string_view type;
  std::string_view overload;
  size_t input_count = 0;
  output_names_.clear();
  for (WireReader in(bytes); in.next();) {
    switch (in.key()) {
      case bytes_key(f::kInput):
        ++input_count;
        break;
      case bytes_key(f::kOutput):
        output_names_.push_back(in.bytes());
        break;
      case bytes_key(f::kOpType):
        type = in.bytes();
        break;
      case bytes_key(f::kDomain):
        domain = in.bytes();
        break;
      case bytes_key(f::kOverload):
        overload = in.bytes();
        break;
      default:
        break;
    }
  }
  Node& node = graph_.add_node(intern(domain, type, overload), {}, output_names_.size());
  node.resize_inputs(input_count);
  for (size_t i = 0; i < output_names_.size(); ++i) {
    IrAccess::set_bare_name(*node.output(i), output_names_[i]);
    define(*node.output(i));
  }
  context_.passed(bytes.size());
}

void GraphBuilder::complete_node(Node& node, std::string_view bytes) {
  size_t input_index = 0;
  std::vector<NodeDeviceConfiguration> configurations;
  WireReader in(bytes);
  while (in.next()) {
    switch (in.key()) {
      case bytes_key(f::kInput):
        node.set_input(input_index++, resolve(in.bytes(), node));
        break;
      case bytes_key(f::kOutput):
      case bytes_key(f::kOpType):
      case bytes_key(f::kDomain):
      case bytes_key(f::kOverload):
        break;
      case bytes_key(f::kName):
        node.set_name(in.bytes());
        break;
      case bytes_key(f::kAttribute):
        add_attr(node, in.bytes());
        break;
      case bytes_key(f::kDeviceConfigurations):
        configurations.push_back(read_node_device_configuration(in.bytes()));
        break;
      default:
        read_annotation(in, f::kDocString, f::kMetadataProps, node);
    }
  }
  node.set_residue(in.take_residue());
  if (!configurations.empty()) node.set_device_configurations(std::move(configurations));
  context_.passed(bytes.size());
}

void GraphBuilder::add_attr(Node& node, std::string_view bytes) {
  try {
    IrAccess::append_attr(node, *read_attr(bytes, context_, &scope_));
  } catch (const Error&) {
    if (scope_.depth > 3) throw;  // The outer nodes are enough to find the way.
    rethrow_with_context(describe(node));
  }
}

Value* GraphBuilder::resolve(std::string_view name, const Node& reader) {
  if (name.empty()) return nullptr;
  // Many nodes read the one before, and in a large graph each look-up misses the cache.
  if (const Node* before = reader.previous(); before && !has_redefinitions_) {
    if (Value* value = before->output(); value && value->name() == name) return value;
  }
  Scope* scope = &scope_;
  for (;; scope = scope->outer) {
    if (const auto found = scope->values.find(name); found != scope->values.end())
      return found->second;
    if (!scope->outer) break;
  }
  // Nothing defines it. It is noted in the outermost scope, so that all its readers share it.
  Value& value = create_value(name);
  scope->values.emplace(value.name(), &value);
  return &value;
}

Value& GraphBuilder::add_output(std::string_view name) {
  // An output has to be the graph's own, so a name from an outer graph is an undefined value here.
  const auto found = scope_.values.find(name);
  Value& value = found != scope_.values.end() ? *found->second : create_value(name);
  if (found == scope_.values.end()) define(value);
  graph_.append_output(value);
  return value;
}

// Remembered, since a long declaration can be followed by any number of short ones.
const GraphBuilder::Declaration& GraphBuilder::declaration_of(const Value& value) {
  const auto [entry, is_new] = declarations_.try_emplace(&value);
  if (is_new) {
    entry->second.encoded = encode_value_info(value);
    entry->second.hash = hash_bytes(to_bytes(entry->second.encoded));
  }
  return entry->second;
}

void GraphBuilder::declare(Value& value, std::string_view bytes, Listing listing, size_t position) {
  const bool listed_before =
      listing == Listing::kValueInfo && IrAccess::value_info_position(value) != 0;
  if (value.presence().was_decoded()) {
    const Declaration& first = declaration_of(value);
    if (listed_before || first.encoded != bytes) {
      IrAccess::strays(graph_).push_back({listing, static_cast<uint32_t>(position),
                                          std::string(value.name()), std::string(bytes),
                                          first.hash});
      return;
    }
  } else {
    read_value_info(bytes, value);
  }
  if (listing == Listing::kValueInfo) {
    IrAccess::set_value_info_position(value, static_cast<uint32_t>(position));
  }
}

void GraphBuilder::add_value_info(const std::vector<std::string_view>& entries) {
  uint32_t position = 0;
  for (const std::string_view bytes : entries) {
    ++position;
    const std::string_view name = value_info_name(bytes);
    const auto found = scope_.values.find(name);
    if (found != scope_.values.end() && found->second->graph() == &graph_) {
      declare(*found->second, bytes, Listing::kValueInfo, position);
    } else {
      read_value_info(bytes, *Value::create());  // Only to refuse damaged bytes.
      IrAccess::strays(graph_).push_back(
          {Listing::kValueInfo, position, std::string(name), std::string(bytes), std::nullopt});
    }
    context_.passed(bytes.size());
  }
}

}  // namespace onnxkit::decoding
