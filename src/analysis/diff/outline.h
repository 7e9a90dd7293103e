#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/diff/settings.h"
#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// A whole model, with its subgraphs and functions, as one graph of numbered vertices.

namespace onnxkit::diffing {

using Id = uint32_t;
inline constexpr Id kNone = UINT32_MAX;

/// Numbers texts from 1, so that equal numbers mean equal texts. Both models share one.
class Labels {
 public:
  uint32_t of(const std::string& text) {
    return numbers_.try_emplace(text, static_cast<uint32_t>(numbers_.size() + 1)).first->second;
  }

 private:
  HashMap<std::string, uint32_t> numbers_;
};

enum class Kind : uint8_t {
  kModel,
  /// Reads its outputs.
  kGraph,
  /// Reads its default, if it has one. The nodes then read that too.
  kInput,
  kOutput,
  kUndefined,
  kNode,
  kWeight,
  /// Something that cites values by name: a quantization annotation or a training binding.
  kCitation,
};

/// An omitted input has no source.
struct Edge {
  Id source = kNone;
  uint32_t port = 0;

  bool operator==(const Edge&) const = default;
};

struct Reader {
  Id vertex;
  uint32_t slot;
};

struct Vertex {
  Kind kind = Kind::kModel;
  /// The graph that it is in, or what it is a part of. That has a lower number.
  Id owner = kNone;
  /// Not 0 for a part: a vertex that is paired along with its owner, by this label.
  uint32_t role = 0;
  /// All that it says, apart from its edges and the elements of tensors.
  uint32_t label = 0;
  /// Equal for weights with equal bytes, and for the Constant nodes that hold them; else 0.
  uint32_t content = 0;
  /// How many of the edges are inputs. The rest lead to its parts.
  uint32_t input_count = 0;
  std::vector<Edge> edges;
  std::vector<Reader> readers;
  std::vector<Id> parts;

  /// For a graph, the way to it. Empty for what has a name of its own.
  std::string title;
  const Node* node = nullptr;
  const Value* value = nullptr;
  const Tensor* tensor = nullptr;
  const Graph* graph = nullptr;
  /// For a node, the graph whose opsets apply.
  const Graph* importer = nullptr;
  /// Whether it is an input or an output that callers know by name.
  bool is_named_port = false;

  bool is_part() const noexcept { return role != 0; }
  Edge input(size_t slot) const noexcept { return slot < input_count ? edges[slot] : Edge{}; }
  std::string_view name() const noexcept;
};

struct Outline {
  Outline(const Model& source, Labels& labels);

  const Vertex& operator[](Id id) const noexcept { return vertices[id]; }
  Id size() const noexcept { return static_cast<Id>(vertices.size()); }
  /// The title of the graph that it is in.
  const std::string& where(Id id) const noexcept;
  std::string name_of(Edge edge) const;

  const Model& model;
  OperatorDefaults defaults;
  /// The first is the model, and the second its main graph.
  std::vector<Vertex> vertices;
  /// Each vertex after those that it reads, as far as cycles allow.
  std::vector<Id> order;
};

inline constexpr Id kMainGraph = 1;

/// Sets `content`, which reads the weights that look alike.
void classify_weights(Outline& a, Outline& b, size_t threads);

}  // namespace onnxkit::diffing
