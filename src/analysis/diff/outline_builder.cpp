#include <algorithm>
#include <ranges>

#include "analysis/diff/outline.h"
#include "onnxkit/ir/traversal.h"
#include "support/nesting.h"
#include "support/strings.h"

namespace onnxkit::diffing {
namespace {

std::string path_to(const std::string& where, const std::string& step) {
  return where.empty() ? step : where + " > " + step;
}

// NOLINTBEGIN(misc-no-recursion): only nesting recurses, under its limit.
class OutlineBuilder {
 public:
  OutlineBuilder(Outline& outline, Labels& labels)
      : outline_(outline), vertices_(outline.vertices), labels_(labels) {}

  void build() {
    const Model& model = outline_.model;
    vertices_.reserve(model.graph().node_count() + model.graph().initializer_count() + 64);
    vertices_.emplace_back();
    importer_ = &model.graph();
    add_graph(model.graph(), 0, "main", "", true);
    for (size_t i = 0; i < model.training_info.size(); ++i) add_training(model.training_info[i], i);
    for (const Ref<Function>& function : model.functions) add_function(*function);
  }

 private:
  Id add(Kind kind, Id owner, const std::string& label) {
    Vertex& vertex = vertices_.emplace_back();
    vertex.kind = kind;
    vertex.owner = owner;
    vertex.label = labels_.of(static_cast<char>(kind) + label);
    return outline_.size() - 1;
  }

  Id add_part(Kind kind, Id owner, const std::string& role) {
    const Id id = add(kind, owner, role);
    vertices_[id].role = vertices_[id].label;
    vertices_[owner].parts.push_back(id);
    return id;
  }

  void add_input_edge(Id reader, Edge edge) {
    vertices_[reader].edges.push_back(edge);
    ++vertices_[reader].input_count;
  }

  void add_function(const Function& function) {
    const OpId id = function.id();
    const std::string role =
        delimited(canonical_domain(id.domain())) + delimited(id.type()) + delimited(id.overload());
    importer_ = &function.body();
    visible_.clear();
    const Id body = add_graph(function.body(), 0, role, "function " + to_string(id), false);
    // A default graph is read in the scope of whichever node refers to it.
    for_each_graph(function.body(), [&](Graph& graph) { visible_.push_back(&graph); });
    std::ranges::reverse(visible_);
    for (const Ref<Attr>& attr : function.attrs()) add_attr_parts(*attr, body);
  }

  void add_training(const TrainingInfo& step, size_t index) {
    const auto add_phase = [&](const Ref<Graph>& graph, const Metadata& bindings,
                               std::string_view phase) {
      const std::string title = strformat("training step {} > {}", index, phase);
      visible_ = {&outline_.model.graph()};
      if (graph) add_graph(*graph, 0, title, title, true);
      if (step.algorithm) visible_.push_back(step.algorithm.get());
      for (const Metadata::Entry& entry : bindings) {
        const Edge target = find(entry.key);
        if (graph) visible_.push_back(graph.get());
        add_citation(kMainGraph, title + " binding", {target, find(entry.value)});
        if (graph) visible_.pop_back();
      }
    };
    add_phase(step.algorithm, step.update_binding, "algorithm");
    add_phase(step.initialization, step.initialization_binding, "initialization");
  }

  Id add_graph(const Graph& graph, Id owner, const std::string& role, std::string title,
               bool has_named_ports) {
    check_nesting(depth_++, "graphs");
    const Id id = add_part(Kind::kGraph, owner, role);
    vertices_[id].graph = &graph;
    vertices_[id].title = std::move(title);
    visible_.push_back(&graph);

    for (const Value* value : graph.initializers()) add_initializer(*value, id);
    for (size_t i = 0; i < graph.inputs().size(); ++i) {
      const Value& value = *graph.inputs()[i];
      // Until version 4, every initializer had to be listed, and none could be overridden.
      if (value.is_initializer() && outline_.model.ir_version < 4 && has_named_ports) continue;
      const Id input = add_port(Kind::kInput, id, value, i, has_named_ports);
      if (value.is_initializer()) {
        add_input_edge(input, resolve(&value));
      } else {
        sources_[&value] = {input, 0};
      }
    }
    const Id first = outline_.size();
    for (const Node* node = graph.first_node(); node; node = node->next()) add_node(*node, id);
    for (Id node = first; node < first + graph.node_count(); ++node) connect(node);
    for (size_t i = 0; i < graph.outputs().size(); ++i) {
      const Id output = add_port(Kind::kOutput, id, *graph.outputs()[i], i, has_named_ports);
      add_input_edge(output, resolve(graph.outputs()[i]));
      vertices_[id].edges.push_back({output, 0});
    }
    for (const auto& annotation : graph.quantization_annotations()) add_annotation(annotation, id);

    visible_.pop_back();
    --depth_;
    return id;
  }

  Id add_port(Kind kind, Id graph, const Value& value, size_t position, bool is_named) {
    const Id id =
        add_part(kind, graph, is_named ? delimited(value.name()) : std::to_string(position));
    vertices_[id].value = &value;
    vertices_[id].is_named_port = is_named;
    if (!is_named) vertices_[id].title = std::to_string(position);
    return id;
  }

  void add_initializer(const Value& value, Id graph) {
    const Tensor* tensor = value.const_value();
    const Id id = add(Kind::kWeight, graph, tensor ? type_text(*tensor) : "");
    vertices_[id].value = &value;
    vertices_[id].tensor = tensor;
    sources_[&value] = {id, 0};
  }

  void add_node(const Node& node, Id graph) {
    std::string label;
    for (const Setting& setting : outline_.defaults.settings_of(node, *importer_)) {
      label.append(delimited(setting.what)).append(delimited(setting.text));
    }
    const Id id = add(Kind::kNode, graph, label);
    vertices_[id].node = &node;
    vertices_[id].importer = importer_;
    for (const Value* value : node.outputs()) {
      sources_[value] = {id, static_cast<uint32_t>(value->index())};
    }
  }

  void connect(Id id) {
    const Node& node = *vertices_[id].node;
    const size_t count = outline_.defaults.input_count(node, *importer_);
    for (size_t i = 0; i < count; ++i) add_input_edge(id, resolve(node.input(i)));
    std::vector<const Attr*> attrs(node.attrs().begin(), node.attrs().end());
    std::ranges::stable_sort(attrs, {}, &Attr::name);
    for (const Attr* attr : attrs) add_attr_parts(*attr, id);
  }

  void add_attr_parts(const Attr& attr, Id owner) {
    const size_t count = attr.graphs().size() + attr.tensors().size();
    for (size_t i = 0; i < count; ++i) {
      const std::string role = strformat("{} {}", i, attr.name());
      std::string title =
          count > 1 ? strformat("{}[{}]", attr.name(), i) : std::string(attr.name());
      const Vertex& holder = vertices_[owner];
      Id part = kNone;
      if (attr.graphs().empty()) {
        if (holder.node) title = strformat("{}.{}", holder.name(), title);
        part = add_part(Kind::kWeight, owner, role);
        vertices_[part].tensor = attr.tensors()[i].get();
        vertices_[part].title = std::move(title);
      } else {
        if (holder.node) {
          title = strformat("{} {} > {}", to_string(holder.node->op()), holder.name(), title);
        }
        part =
            add_graph(*attr.graphs()[i], owner, role, path_to(outline_.where(owner), title), false);
      }
      vertices_[owner].edges.push_back({part, 0});
    }
  }

  void add_annotation(const QuantizationAnnotation& annotation, Id graph) {
    const Edge subject = find(annotation.tensor_name);
    for (const Metadata::Entry& entry : annotation.parameter_tensor_names) {
      add_citation(graph, "quantization annotation " + entry.key, {subject, find(entry.value)});
    }
  }

  void add_citation(Id graph, const std::string& title, Span<Edge> cited) {
    const Id id = add(Kind::kCitation, graph, title);
    vertices_[id].title = title;
    for (const Edge edge : cited) add_input_edge(id, edge);
  }

  Edge resolve(const Value* value) {
    if (!value) return {};
    if (const auto known = sources_.find(value); known != sources_.end()) return known->second;
    const Edge edge = value->name().empty() ? add_undefined("") : find(value->name());
    sources_[value] = edge;
    return edge;
  }

  // What the name would mean in a saved copy.
  Edge find(std::string_view name) {
    for (const Graph* graph : std::views::reverse(visible_)) {
      const Names& names = names_in(*graph);
      if (const auto named = names.find(name); named != names.end()) return resolve(named->second);
    }
    const auto known = undefined_.find(name);
    if (known != undefined_.end()) return known->second;
    return undefined_[name] = add_undefined(name);
  }

  Edge add_undefined(std::string_view name) {
    const Id id = add_part(Kind::kUndefined, 0, std::string(name));
    vertices_[id].title = name;
    return {id, 0};
  }

  using Names = HashMap<std::string_view, const Value*>;

  const Names& names_in(const Graph& graph) {
    const auto [entry, is_new] = names_.try_emplace(&graph);
    if (!is_new) return entry->second;
    Names& names = entry->second;
    for (const Value* value : graph.inputs()) names[value->name()] = value;
    for (const Value* value : graph.initializers()) names[value->name()] = value;
    for (const Node* node = graph.first_node(); node; node = node->next()) {
      for (const Value* value : node->outputs()) names[value->name()] = value;
    }
    return names;
  }

  Outline& outline_;
  std::vector<Vertex>& vertices_;
  Labels& labels_;
  const Graph* importer_ = nullptr;
  size_t depth_ = 0;
  std::vector<const Graph*> visible_;  // Innermost last. All their values are in sources_.
  HashMap<const Value*, Edge> sources_;
  HashMap<const Graph*, Names> names_;
  HashMap<std::string_view, Edge> undefined_;
};
// NOLINTEND(misc-no-recursion)

// Depth first from the graphs, so that where a cycle is cut does not follow the order of the nodes.
std::vector<Id> sources_first(const Outline& outline) {
  std::vector<Id> order;
  std::vector<bool> is_seen(outline.size());
  std::vector<Reader> path;
  const auto enter = [&](Id id) {
    if (id == kNone || is_seen[id]) return;
    is_seen[id] = true;
    path.push_back({id, 0});
  };
  const auto walk_from = [&](Id start) {
    for (enter(start); !path.empty();) {
      Reader& top = path.back();
      if (top.slot < outline[top.vertex].edges.size()) {
        enter(outline[top.vertex].edges[top.slot++].source);
      } else {
        order.push_back(top.vertex);
        path.pop_back();
      }
    }
  };
  for (const Id root : outline[0].parts) walk_from(root);
  for (Id id = 0; id < outline.size(); ++id) walk_from(id);
  return order;
}

}  // namespace

Outline::Outline(const Model& source, Labels& labels) : model(source), defaults(source) {
  OutlineBuilder(*this, labels).build();
  for (Id id = 0; id < size(); ++id) {
    for (uint32_t slot = 0; slot < vertices[id].edges.size(); ++slot) {
      const Id read = vertices[id].edges[slot].source;
      if (read != kNone) vertices[read].readers.push_back({id, slot});
    }
  }
  order = sources_first(*this);
}

}  // namespace onnxkit::diffing
