// What describes a model and has no effect on its results.

#include "analysis/diff/findings.h"
#include "support/strings.h"

namespace onnxkit::diffing {
namespace {

void add_text(std::string what, std::optional<std::string_view> text, Settings& notes) {
  if (text && !text->empty()) notes.push_back({std::move(what), std::string(*text)});
}

void add_notes(const std::string& prefix, const Annotated& subject, Settings& notes) {
  if (!subject.has_annotations()) return;
  add_text(prefix + "doc string", subject.doc_string(), notes);
  for (const Metadata::Entry& entry : subject.metadata_props()) {
    notes.push_back({prefix + "metadata " + entry.key, entry.value});
  }
}

void add_denotations(const Value& value, Settings& notes) {
  if (value.type()) add_text("denotation", value.type()->denotation(), notes);
  for (size_t axis = 0; value.shape() && axis < value.shape()->rank(); ++axis) {
    if (const auto text = value.shape()->denotation(axis)) {
      add_text(strformat("denotation of axis {}", axis), text, notes);
    }
  }
}

void add_node_notes(const Node& node, Settings& notes) {
  add_notes("", node, notes);
  for (const Attr* attr : node.attrs()) {
    if (attr->has_annotations())
      add_notes(strformat("attribute {} > ", attr->name()), *attr, notes);
  }
  for (const Value* value : node.outputs()) {
    if (value->is_graph_output() || (!value->type() && !value->has_annotations())) continue;
    const std::string prefix = strformat("output {} > ", value->index());
    add_notes(prefix, *value, notes);
    if (value->type()) {
      notes.push_back({prefix + "declared type", type_text(value->type(), value->shape())});
    }
  }
}

Settings notes_of(const Outline& outline, Id id) {
  const Vertex& vertex = outline[id];
  Settings notes;
  if (vertex.kind == Kind::kModel) {
    const Model& model = outline.model;
    add_notes("", model, notes);
    add_text("producer", model.producer_name, notes);
    add_text("producer version", model.producer_version, notes);
    add_text("domain", model.domain, notes);
    if (const int64_t version = model.model_version.value_or(0); version != 0) {
      notes.push_back({"model version", std::to_string(version)});
    }
  }
  if (id == kMainGraph) add_text("name", vertex.graph->name(), notes);
  if (vertex.graph) add_notes("", *vertex.graph, notes);
  if (vertex.node) add_node_notes(*vertex.node, notes);
  if (vertex.tensor) add_notes("tensor > ", *vertex.tensor, notes);
  if (vertex.value) {
    add_notes("", *vertex.value, notes);
    add_denotations(*vertex.value, notes);
  }
  return notes;
}

std::string subject_of(const Outline& outline, Id id) {
  const Vertex& vertex = outline[id];
  if (vertex.graph) return id == kMainGraph ? "graph" : vertex.title;
  const std::string kind = vertex.node ? to_string(vertex.node->op()) : "value";
  return located(outline, id, strformat("{} {}", kind, vertex.name()));
}

}  // namespace

void list_metadata(const Pairing& pairing, ModelDiff& result) {
  for (Id x = 0; x < pairing.a().size(); ++x) {
    if (pairing.is_single(kA, x)) continue;
    size_t next = result.metadata.size();
    compare_settings(notes_of(pairing.a(), x), notes_of(pairing.b(), pairing.partner(kA, x)),
                     result.metadata);
    for (; x != 0 && next < result.metadata.size(); ++next) {
      result.metadata[next].what.insert(0, subject_of(pairing.a(), x) + " > ");
    }
  }
}

}  // namespace onnxkit::diffing
