#include <algorithm>

#include "analysis/diff/findings.h"
#include "support/strings.h"

namespace onnxkit::diffing {
namespace {

void add_opsets(const std::string& prefix, const Graph& graph, Settings& settings) {
  for (const OpsetImport& entry : graph.opset_imports()) {
    const std::string domain = entry.domain.empty() ? "ai.onnx" : entry.domain;
    settings.push_back({strformat("{}opset {}", prefix, domain), std::to_string(entry.version)});
  }
}

Settings model_settings(const Model& model) {
  Settings settings{{"IR version", std::to_string(model.ir_version)}};
  add_opsets("", model.graph(), settings);
  for (const DeviceConfiguration& each : model.device_configurations) {
    std::string text = std::to_string(each.num_devices);
    for (const std::string& device : each.devices) text += " " + delimited(device);
    settings.push_back({"devices " + each.name, std::move(text)});
  }
  add_unknown_fields("the model", model.unknown_fields(), settings);
  return settings;
}

// Of the functions that both have. The others are listed as a whole.
Settings function_settings(const Pairing& pairing, Side side) {
  const Outline& outline = pairing.outline(side);
  HashSet<const Graph*> shared;
  for (const Id root : outline[0].parts) {
    if (!pairing.is_single(side, root)) shared.insert(outline[root].graph);
  }
  Settings settings;
  for (const Ref<Function>& function : outline.model.functions) {
    if (!shared.contains(&function->body())) continue;
    const OpId id = function->id();
    const std::string prefix = strformat(
        "function {} > ", to_string(OpId(canonical_domain(id.domain()), id.type(), id.overload())));
    add_opsets(prefix, function->body(), settings);
    for (const Ref<Attr>& attr : function->attrs()) {
      settings.push_back({strformat("{}attribute {}", prefix, attr->name()),
                          attr->has_value() ? attr_text(*attr) : "no default"});
    }
  }
  return settings;
}

// Lists something that one side lacks, by `describe(outline, id)`.
template <typename Describe>
void list_single(const Pairing& pairing, Id x, Id y, std::vector<PropertyDiff>& list,
                 const Describe& describe) {
  Setting setting = x == kNone ? describe(pairing.b(), y) : describe(pairing.a(), x);
  PropertyDiff& difference = list.emplace_back(PropertyDiff{std::move(setting.what)});
  (x == kNone ? difference.b : difference.a) = std::move(setting.text);
}

Setting describe_port(const Outline& outline, Id id) {
  const Vertex& port = outline[id];
  return {located(outline, id,
                  strformat("{} {}", port.kind == Kind::kInput ? "input" : "output",
                            port.is_named_port ? port.name() : std::string_view(port.title))),
          type_text(port.value->type(), port.value->shape())};
}

void compare_ports(const Pairing& pairing, Id x, Id y, ModelDiff& result) {
  const Side side = x == kNone ? kB : kA;
  const Vertex& port = pairing.outline(side)[x == kNone ? y : x];
  if (pairing.is_single(side, port.owner)) return;
  auto& list = port.owner == kMainGraph ? result.signature : result.properties;
  if (x == kNone || y == kNone) {
    list_single(pairing, x, y, list, describe_port);
    return;
  }
  const Vertex& other = pairing.b()[y];
  const Setting first = describe_port(pairing.a(), x);
  const Setting second = describe_port(pairing.b(), y);
  if (port.role != other.role) {
    list.push_back({"name of " + first.what, std::string(port.name()), std::string(other.name())});
  }
  if (first.text != second.text) list.push_back({first.what, first.text, second.text});
  if (pairing.is_rewired(port.input(0), other.input(0))) {
    const std::string prefix = port.kind == Kind::kInput ? "default of " : "source of ";
    list.push_back(rewiring(pairing, prefix + first.what, port.input(0), other.input(0)));
  }
}

// Among those that both have, since an added or removed one is listed already.
void compare_order(const Pairing& pairing, Id graph, Kind kind, ModelDiff& result) {
  std::array<std::vector<Id>, 2> order;
  std::array<std::string, 2> names;
  for (const Side side : kSides) {
    const Outline& outline = pairing.outline(side);
    for (const Id id : outline[side == kA ? graph : pairing.partner(kA, graph)].parts) {
      if (outline[id].kind != kind || pairing.is_single(side, id)) continue;
      names[side].append(order[side].empty() ? "" : ", ").append(outline[id].name());
      order[side].push_back(pairing.shared_id(side, id));
    }
  }
  if (order[kA] == order[kB]) return;
  (graph == kMainGraph ? result.signature : result.properties)
      .push_back({located(pairing.a(), graph,
                          kind == Kind::kInput ? "order of inputs" : "order of outputs"),
                  names[kA], names[kB]});
}

void compare_graphs(const Pairing& pairing, Id x, Id y, ModelDiff& result) {
  if (x != kNone && y != kNone) {
    compare_order(pairing, x, Kind::kInput, result);
    compare_order(pairing, x, Kind::kOutput, result);
  } else if ((x == kNone ? pairing.b()[y] : pairing.a()[x]).owner == 0) {
    list_single(pairing, x, y, result.properties, [](const Outline& outline, Id id) {
      const size_t count = outline[id].graph->node_count();
      return Setting{outline[id].title, strformat("{} node{}", count, count == 1 ? "" : "s")};
    });
  }
}

Setting describe_citation(const Outline& outline, Id id) {
  const Vertex& citation = outline[id];
  return {
      located(outline, id, citation.title),
      strformat("{}: {}", outline.name_of(citation.input(0)), outline.name_of(citation.input(1)))};
}

void compare_citations(const Pairing& pairing, Id x, Id y, ModelDiff& result) {
  if (x != kNone && y != kNone) {
    const Vertex& first = pairing.a()[x];
    const Vertex& second = pairing.b()[y];
    if (first.label == second.label && !pairing.is_rewired(first.input(0), second.input(0)) &&
        !pairing.is_rewired(first.input(1), second.input(1))) {
      return;
    }
  }
  if (x != kNone) list_single(pairing, x, kNone, result.properties, describe_citation);
  if (y != kNone) list_single(pairing, kNone, y, result.properties, describe_citation);
}

// What a newer ONNX added may mean anything, so it counts. A node's are among its settings.
void compare_unknown_fields(const Pairing& pairing, Pair pair, ModelDiff& result) {
  std::array<Settings, 2> fields;
  for (const Side side : kSides) {
    const Vertex& vertex = pairing.outline(side)[side == kA ? pair.a : pair.b];
    std::string bytes;
    if (vertex.graph) bytes += vertex.graph->unknown_fields();
    if (vertex.tensor) bytes += vertex.tensor->unknown_fields();
    if (vertex.value) bytes += vertex.value->unknown_fields();
    if (bytes.empty()) continue;
    const std::string name(vertex.graph ? "the graph" : pairing.a()[pair.a].name());
    add_unknown_fields(located(pairing.a(), pair.a, name), bytes, fields[side]);
  }
  compare_settings(std::move(fields[kA]), std::move(fields[kB]), result.properties);
}

}  // namespace

void list_properties(const Pairing& pairing, ModelDiff& result) {
  compare_settings(model_settings(pairing.a().model), model_settings(pairing.b().model),
                   result.properties);
  compare_settings(function_settings(pairing, kA), function_settings(pairing, kB),
                   result.properties);
  const auto compare_each = [&](Kind kind, const auto& compare) {
    for_each_of_kind(pairing, kind, [&](Id x, Id y) { compare(pairing, x, y, result); });
  };
  compare_each(Kind::kInput, compare_ports);
  compare_each(Kind::kOutput, compare_ports);
  compare_each(Kind::kGraph, compare_graphs);
  compare_each(Kind::kCitation, compare_citations);
  for (const Pair pair : pairing.pairs()) compare_unknown_fields(pairing, pair, result);
}

}  // namespace onnxkit::diffing
