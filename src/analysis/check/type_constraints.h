#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/check/rules.h"
#include "analysis/inference/observer.h"

namespace onnxkit::checking {

/// The type constraints of one schema, in a form that takes no strings to test on tensors.
class TypeConstraints {
 public:
  struct Violation {
    const Rule* rule;
    /// What follows the node in a message.
    std::string fault;
  };

  explicit TypeConstraints(const Schema& schema);

  /// Those of the inputs; if there are none, those of the outputs, whose types follow from them.
  std::vector<Violation> violations(const InferredNode& inferred);

 private:
  struct TypeSet {
    std::vector<std::string_view> names;
    uint64_t tensor_dtypes = 0;  // A bit for each.
    // The first value of the current node that has one of these types, and its parameter.
    const Fact* bound = nullptr;
    const Parameter* bound_by = nullptr;
  };

  size_t add_set(std::vector<std::string_view> names);
  std::vector<std::optional<size_t>> sets_of(const std::vector<Parameter>& parameters);
  void test(const Parameter& parameter, std::optional<size_t> set_index, const Fact& fact,
            std::string_view role, std::vector<Violation>& found);

  const Schema* schema_;
  std::vector<TypeSet> sets_;
  // For each parameter; nothing if it takes any type.
  std::vector<std::optional<size_t>> input_sets_;
  std::vector<std::optional<size_t>> output_sets_;
};

}  // namespace onnxkit::checking
