#pragma once

#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

/// An output of the first model, and the input of the second that it feeds.
struct Connection {
  std::string output;
  std::string input;
};

struct MergeOptions {
  /// If unset, each output feeds the input of its name, and there must be such a pair. An empty
  /// list puts the models side by side.
  std::optional<std::vector<Connection>> connections;
  /// Whether the outputs that are connected stay outputs.
  bool keep_connected = false;
  /// Whether unconnected inputs of one name become one input. If not, the second gets a suffix.
  bool share_inputs = true;
};

/// A model that runs `first` and then `second`. It shares its tensors with them, and only those
/// that have the same name in both are read. Names that clash get a suffix, such as `_1`.
///
/// Throws ArgumentError for an unknown name, and for types, sizes or opsets that do not match.
Ref<Model> merge(const Model& first, const Model& second, const MergeOptions& options = {});

}  // namespace onnxkit
