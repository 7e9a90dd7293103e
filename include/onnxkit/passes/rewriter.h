#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "onnxkit/ir/graph.h"
#include "onnxkit/ops/call.h"

namespace onnxkit {

class Rewriter;

namespace detail {
class RewriteState;
}

/// A small, named change that keeps every result.
struct Rule {
  /// Such as "merge-transposes".
  std::string name;
  /// One line.
  std::string summary;
  /// The operators that it is tried on; all if there are none. That is the last node of its
  /// pattern, since nothing is known yet of later ones.
  std::vector<OpId> ops;
  /// Matches everything first, then edits through the rewriter, and returns whether it replaced
  /// anything. A ShapeError or a LimitError counts as no match. Together, rules must not undo
  /// each other.
  std::function<bool(const Node&, Rewriter&)> apply;
  /// Whether floats may come out rounded another way. A quantizer would turn that into a whole
  /// step, so in a model that quantizes activations such a rule is no default.
  bool rounds = false;
  /// Whether it runs unless told otherwise.
  bool is_default = true;
};

/// What a rule asks and edits through. It keeps the facts current, erases what is no longer read,
/// keeps names and graph outputs, and tries the rules again wherever a change may have helped.
///
/// A rule sees only nodes that can run: their required inputs are there, and inference found no
/// conflict. Pointers and references from here last until the rule returns.
class Rewriter {
 public:
  explicit Rewriter(detail::RewriteState& state) noexcept : state_(state) {}

  /// The version of the standard domain; at least 7.
  int64_t opset() const noexcept;

  // --- Facts. They assume nothing but that the model runs, and that sizes are below 2^31. A null
  // --- value is allowed, and nothing is known of it.

  const Fact& fact(const Value* value) const noexcept;
  DataType dtype(const Value* value) const noexcept { return fact(value).dtype; }
  /// Null if the rank is not known.
  const Dims* shape(const Value* value) const noexcept;
  /// Null unless the content is fixed. It may be far too large to read.
  Tensor* constant(const Value* value) const noexcept;
  /// A node's attributes, with their defaults, and the facts of its inputs.
  const OpCall& call(const Node& node);

  /// These are true only if the claim holds at every size at which the model runs.
  bool proves_at_least(const Expr& a, const Expr& least);
  bool proves_equal(const Expr& a, const Expr& b) const;
  bool proves_same_shape(const Value* a, const Value* b) const;

  // --- Matching. ---

  /// The node that computes `value`, if that is a standard operator in the graph being rewritten,
  /// and one that rules may see. Else null.
  const Node* producer(const Value* value) const;
  const Node* producer(const Value* value, std::string_view type) const;
  /// The same, and only if has_one_use(), so that the node goes when its reader does.
  const Node* sole_producer(const Value* value, std::string_view type);

  /// Whether it is read exactly that often, and is no graph output. If it is read more often, the
  /// rule is tried again once a reader has gone.
  bool has_uses(const Value* value, size_t count);
  bool has_one_use(const Value* value) { return has_uses(value, 1); }

  /// Whether a rule may see the node: it is in the graph being rewritten, and has been reached.
  bool can_match(const Node& node) const;
  /// For two nodes that can be matched.
  bool precedes(const Node& a, const Node& b) const;

  /// Whether a changed copy of a constant may be stored: the original goes with its one reader, or
  /// the copy is within the limit on growth.
  bool affords_copy(const Value* constant);
  /// Whether that many elements may be read or computed. It counts them against the limit on work.
  bool affords_reading(uint64_t count) const;

  // --- Building. What ends up unread is erased again. ---

  /// An initializer. Equal small ones are shared. Throws ShapeError if the model is already far
  /// past the limit on growth.
  Value* add_constant(Ref<Tensor> tensor, std::string_view name_hint = "constant");
  /// A list of int64.
  Value* add_ints(Span<int64_t> numbers);
  /// The first output of a standard operator on constants, as a constant; null if there is no
  /// kernel for that. A large one is computed only when it is saved. The limit on growth is
  /// asked only for what it adds to the size of its inputs.
  Value* fold(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs = {});

  /// Inserts a node before the one that the rule was given. Throws ShapeError if it cannot run.
  const Node& add_node(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs = {},
                       size_t output_count = 1);
  Value* add(OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs = {}) {
    return add_node(op, inputs, attrs).output();
  }
  /// A node like `original`, with other inputs, and with `attrs` over its own. It gets the name and
  /// the notes of the original if that goes.
  const Node& add_like(const Node& original, Span<Value*> inputs, Span<Ref<Attr>> attrs = {});
  /// Inserts copies of a subgraph's nodes, fed with `inputs`, and returns what stands for its
  /// outputs.
  std::vector<Value*> add_inlined(const Graph& subgraph, Span<Value*> inputs);
  /// For the rest of this rewrite, inserts before an earlier node.
  void insert_before(const Node& node);

  // --- Replacing. ---

  /// Whatever read the node's outputs reads `values` from now on, which must hold the same and come
  /// before it. A null value, or a missing one at the end, leaves that output. A graph output keeps
  /// its name, through an Identity if need be. False if nothing could be changed.
  bool replace(const Node& node, Span<Value*> values);
  bool replace(const Node& node, Value* value) { return replace(node, Span<Value*>{value}); }
  /// With one new node, which has as many outputs.
  bool replace(const Node& node, OpId op, Span<Value*> inputs, Span<Ref<Attr>> attrs = {});
  /// With add_like(node, inputs, attrs).
  bool update(const Node& node, Span<Value*> inputs, Span<Ref<Attr>> attrs = {});

  /// For the built-in rules.
  detail::RewriteState& state() noexcept { return state_; }

 private:
  detail::RewriteState& state_;
};

}  // namespace onnxkit
