#pragma once

#include <cstdint>

#include "passes/precision/hazards.h"
#include "passes/precision/survey.h"

namespace onnxkit::precision {

inline constexpr std::string_view kAskedFor = "was asked for";

enum class Want : uint8_t { kOriginal, kTarget, kEither };

/// Which nodes compute in the target type.
class Plan {
 public:
  /// `kept` has the nodes that must not, to which the plan adds those that cannot.
  Plan(const Survey& survey, Reasons kept, FitCache& fits, bool convert_io);

  bool converts(const Node& node) const { return converted_.contains(&node); }
  /// Why a node with candidates among its operands or results is not converted.
  const Reasons& kept() const noexcept { return kept_; }

  // These take candidates only.
  Want wanted_by(const Node& node, size_t input) const;
  /// As an input or an output of its graph.
  bool is_listed_as_target(const Value& value) const;
  /// Whether its definition has the target type. Readers that want the other get a cast or a copy.
  bool is_made_as_target(const Value& value) const;

 private:
  enum class Side : uint8_t { kInput, kOutput };

  bool allows_target(const Node& node, Side side, size_t index) const;
  /// Whether the operand or the result changes its type when the node is converted.
  bool follows(const Node& node, Side side, size_t index) const;
  std::string_view obstacle(const Node& node) const;
  bool is_neutral(const Node& node) const;
  bool is_decided_by_readers(const Value& value) const;
  bool readers_take_target(const Value& value) const;
  void settle(const std::vector<const Node*>& neutral);

  const Survey& survey_;
  Reasons kept_;
  FitCache& fits_;
  bool convert_io_;
  HashSet<const Node*> converted_;
};

}  // namespace onnxkit::precision
