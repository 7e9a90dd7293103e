#include "runtime/verify/pairing.h"

#include <algorithm>

#include "onnxkit/tensor/compare.h"
#include "runtime/verify/dataflow.h"
#include "support/hash.h"

namespace onnxkit::runtime::verifying {
namespace {

// A weight this large is hardly ever met twice by chance, so it tells which node reads it.
constexpr uint64_t kLeastTellingWeight = 16;
// Bounds the work at a value with very many readers.
constexpr size_t kMostCandidates = 256;

bool is_constant(const Value& value) {
  return value.is_initializer() || (value.producer() && value.producer()->op().is("Constant"));
}

class Pairing {
 public:
  Pairing(const Graph& first, const Graph& second) : first_(first), second_(second) {}

  Counterparts run() {
    index_first();
    for (const Value* input : second_.inputs()) pair_by_name(*input);
    for (const Node& node : second_) {
      if (node.op().is("Constant")) continue;
      for (const Value* output : node.outputs()) pair_by_name(*output);
      if (const Node* twin = find_twin(node)) {
        taken_.insert(twin);
        for (const Value* output : node.outputs()) pair(output, twin->output(output->index()));
      } else if (node.op().is("Cast")) {
        pair_through(node);
      }
    }
    for (const Node& node : second_.reversed()) pair_inputs(node);
    return std::move(result_);
  }

 private:
  void index_first() {
    for (const Value* input : first_.inputs()) by_name_.emplace(input->name(), input);
    for (const Node& node : first_) {
      for (const Value* output : node.outputs()) by_name_.emplace(output->name(), output);
      for (const uint64_t key : weight_keys(node)) by_weight_[key].push_back(&node);
    }
  }

  uint64_t hash_of(const Tensor& tensor) {
    const auto [entry, is_new] = hashes_.try_emplace(&tensor);
    if (is_new) entry->second = sample_hash(tensor);
    return entry->second;
  }

  std::vector<uint64_t> weight_keys(const Node& node) {
    std::vector<uint64_t> keys;
    for (const Value* input : node.inputs()) {
      const Tensor* weight = input ? constant_in(*input) : nullptr;
      if (!weight || weight->element_count() < kLeastTellingWeight) continue;
      keys.push_back(hash_combine(hash_of(*weight), node.op().hash()));
    }
    return keys;
  }

  void pair(const Value* second, const Value* first) {
    if (!first || !second || first->name().empty() || second->name().empty()) return;
    if (is_constant(*first) || is_constant(*second) || is_paired(second, first)) return;
    result_[second].push_back(first);
  }

  void pair_by_name(const Value& value) {
    const auto found = by_name_.find(value.name());
    if (found != by_name_.end()) pair(&value, found->second);
  }

  // A Cast that only the second graph has stands for what it reads.
  void pair_through(const Node& cast) {
    const auto found = result_.find(cast.input(0));
    if (found == result_.end()) return;
    for (const Value* first : std::vector(found->second)) pair(cast.output(), first);
  }

  bool is_paired(const Value* second, const Value* first) const {
    const auto found = result_.find(second);
    return found != result_.end() && std::ranges::count(found->second, first) > 0;
  }

  // The node of the first graph that is most like `node`: among the readers of what its inputs
  // stand for, or else, where rewrites have broken the trail, the only reader of its weight.
  const Node* find_twin(const Node& node) {
    const Node* best = nullptr;
    int best_score = 0;
    for (const Node* candidate : readers_of_counterparts(node)) {
      const int score = likeness(*candidate, node);
      if (score <= best_score) continue;
      best = candidate;
      best_score = score;
    }
    if (best) return best;
    for (const uint64_t key : weight_keys(node)) {
      const auto found = by_weight_.find(key);
      if (found != by_weight_.end() && found->second.size() == 1) return found->second.front();
    }
    return nullptr;
  }

  std::vector<const Node*> readers_of_counterparts(const Node& node) const {
    std::vector<const Node*> readers;
    for (const Value* input : node.inputs()) {
      const auto found = result_.find(input);
      if (found == result_.end()) continue;
      for (const Value* counterpart : found->second) {
        for (const auto& use : counterpart->uses()) {
          if (readers.size() == kMostCandidates) return readers;
          if (use.node->graph() == &first_) readers.push_back(use.node);
        }
      }
    }
    return readers;
  }

  // 0 if they read different things. One with another operator counts only while nothing else has
  // claimed it.
  int likeness(const Node& first, const Node& second) {
    const bool is_same_op = first.op() == second.op();
    const bool is_free = !taken_.contains(&first);
    if (first.inputs().size() != second.inputs().size() || !(is_same_op || is_free)) return 0;
    if (first.op().is("Cast") != second.op().is("Cast")) return 0;
    bool has_same_constants = true;
    for (size_t i = 0; i < second.inputs().size(); ++i) {
      const Value* a = first.input(i);
      const Value* b = second.input(i);
      if (!a || !b) {
        if (a != b) return 0;
      } else if (result_.contains(b)) {
        if (!is_paired(b, a)) return 0;
      } else {
        const Tensor* x = constant_in(*a);
        const Tensor* y = constant_in(*b);
        has_same_constants = has_same_constants && x && y && hash_of(*x) == hash_of(*y);
      }
    }
    const bool has_same_name = is_paired(second.output(), first.output());
    return 1 + 8 * is_same_op + 4 * has_same_constants + 2 * has_same_name + is_free;
  }

  // Going back from the outputs finds what lies behind a change that the way forward did not pass.
  void pair_inputs(const Node& node) {
    const auto found = result_.find(node.output());
    if (found == result_.end()) return;
    const Node* twin = found->second.back()->producer();
    if (!twin || twin->op() != node.op() || twin->inputs().size() != node.inputs().size()) return;
    for (size_t i = 0; i < node.inputs().size(); ++i) {
      if (!result_.contains(node.input(i))) pair(node.input(i), twin->input(i));
    }
  }

  const Graph& first_;
  const Graph& second_;
  HashMap<std::string_view, const Value*> by_name_;
  HashMap<uint64_t, std::vector<const Node*>> by_weight_;
  HashMap<const Tensor*, uint64_t> hashes_;
  HashSet<const Node*> taken_;
  Counterparts result_;
};

}  // namespace

Counterparts find_counterparts(const Graph& first, const Graph& second) {
  return Pairing(first, second).run();
}

}  // namespace onnxkit::runtime::verifying
