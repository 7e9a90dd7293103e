#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/model.h"

namespace onnxkit {

/// Every name of a value or a dimension is the one that it has before the edit.
struct EditOptions {
  /// New names for inputs and outputs, given all at once.
  std::map<std::string, std::string> rename;
  /// Values of the main graph.
  std::vector<std::string> add_outputs;
  std::vector<std::string> drop_outputs;

  /// Entries of the model's `metadata_props`. One without a value is removed.
  std::map<std::string, std::optional<std::string>> metadata;
  /// Clears doc strings, and all metadata but the model's own.
  bool strip_docs = false;

  /// By the name of an input. An unknown dimension leaves that axis as it is.
  std::map<std::string, std::vector<Dim>> input_shapes;
  /// By the name of a dimension.
  std::map<std::string, Dim> dims;
  /// For the first axis of each input that has no default and is not in `input_shapes`.
  std::optional<Dim> batch;
  /// Edits the model even if some nodes cannot be repaired.
  bool force = false;
};

/// A node that a change of sizes bears on. Both texts are escaped.
struct EditNote {
  /// Such as "Reshape node 'flatten'".
  std::string node;
  std::string message;
};

struct EditResult {
  /// False if there are unrepaired nodes and `force` was not set. Nothing changed then.
  bool applied = false;
  std::vector<EditNote> repaired;
  /// Nodes that would fail at the new sizes, or might mix the samples of a batch.
  std::vector<EditNote> unrepaired;
  /// Escaped.
  std::vector<std::string> warnings;
};

/// Changes a model's interface and description in place. When a fixed batch size changes, it
/// repairs the nodes that rely on it, so that each sample gets the result that it had before.
///
/// Throws ArgumentError, and changes nothing, for a name that the model lacks and for options that
/// contradict each other.
EditResult edit(Model& model, const EditOptions& options);

}  // namespace onnxkit
