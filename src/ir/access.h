#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/annotation_index.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// The parts of the IR that only the library sees.

namespace onnxkit {

/// Where a graph declares a value.
enum class Listing : uint8_t { kInput, kOutput, kValueInfo };

/// A ValueInfoProto that the IR has no place for, kept encoded so that it can be written back.
///
/// A Value has one type, shape and set of annotations, but a file can declare a name several times
/// in different ways, and can declare names that its graph does not define.
struct StrayValueInfo {
  Listing listing;
  /// From 1, in that list.
  uint32_t position;
  std::string name;
  std::string encoded;
  /// A hash of the declaration that the value did get. The stray is written only while that still
  /// holds. Without one it matched no value, and is written only while none has its name.
  std::optional<uint64_t> rival_hash;
};

struct Graph::State {
  /// In order, with nulls where some were removed.
  std::vector<Value*> initializers;
  /// The keys are the values' own names.
  HashMap<std::string_view, Value*> initializers_by_name;
  /// One entry for each time that a node holds this graph.
  std::vector<Node*> holders;
  /// Set for good once a node with a subgraph has been in it. Until then, looking for subgraphs
  /// needs no walk.
  bool may_have_subgraphs = false;
  std::vector<StrayValueInfo> strays;
  /// Made by the first rename, and dropped when the annotations are handed out for editing.
  std::unique_ptr<AnnotationIndex> annotation_index;
  /// Whatever a language binding keeps for the graph. It must hold no Ref.
  std::shared_ptr<void> attachment;
};

struct Shape::Rare {
  struct Axis {
    std::optional<std::string> denotation;
    std::string unknown_fields;
  };
  std::vector<Axis> axes;
  std::string unknown_fields;
};

struct Type::Rare {
  std::optional<std::string> denotation;
  std::string opaque_domain;
  std::string opaque_name;
  /// Of the TypeProto, and of the message inside it that `kind` selects.
  std::string unknown_fields;
  Residue inner;
};

/// The files that a model was loaded from, so that saving it cannot break them. Each is listed both
/// as it was named and with its links followed.
struct Model::Origin {
  std::vector<std::string> model_paths;
  std::vector<std::string> data_paths;
  /// Those of the other models that this one was made from.
  std::vector<std::shared_ptr<const Origin>> merged;
};

struct IrAccess {
  using ShapeRare = Shape::Rare;
  using TypeRare = Type::Rare;
  using ModelOrigin = Model::Origin;

  static const ShapeRare* rare(const Shape& shape) { return shape.rare_.get(); }
  static ShapeRare& mutable_rare(Shape& shape) { return shape.rare(); }
  static const TypeRare* rare(const Type& type) { return type.rare_.get(); }
  static TypeRare& mutable_rare(Type& type) { return type.rare(); }

  static std::vector<StrayValueInfo>& strays(const Graph& graph) { return graph.state_->strays; }
  static void reserve_initializers(Graph& graph, size_t count) {
    graph.state_->initializers.reserve(count);
    graph.state_->initializers_by_name.reserve(count);
  }
  static std::shared_ptr<void>& attachment(Graph& graph) { return graph.state_->attachment; }
  /// Graph::register_initializer(), but the value takes the place of another of its name.
  static void put_initializer(Graph& graph, Value& value);
  static bool may_have_subgraphs(const Graph& graph) { return graph.state_->may_have_subgraphs; }
  static uint32_t value_info_position(const Value& value) { return value.value_info_position_; }
  static void set_value_info_position(Value& value, uint32_t position) {
    value.value_info_position_ = position;
  }

  static const std::shared_ptr<const ModelOrigin>& origin(const Model& model) {
    return model.origin_;
  }
  static void set_origin(Model& model, std::shared_ptr<const ModelOrigin> origin) {
    model.origin_ = std::move(origin);
  }

  /// A new value in the group of `neighbour`, which saves starting a group only to merge it.
  static Value& create_value_beside(const Object& neighbour) {
    return Value::create_beside(&neighbour);
  }

  /// Adds an attribute without looking for another of its name.
  static void append_attr(Node& node, Attr& attr) { node.append_attr(attr); }

  /// Changes the name and nothing that cites it. Not for an initializer.
  static void set_bare_name(Value& value, std::string_view name) {
    value.name_ = detail::Name(name);
  }
};

}  // namespace onnxkit
