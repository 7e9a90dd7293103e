#pragma once

#include <vector>

#include "onnxkit/ir/model.h"
#include "support/hash_map.h"

// What passes share when one value takes the place of another.

namespace onnxkit {

/// Replaces values that may be graph outputs, at a cost that does not grow with the number of
/// outputs. While it lives, nothing else may edit the outputs.
class Rewirer {
 public:
  /// Whatever reads or returns `from` then reads or returns `to`. No name changes.
  void replace(Value& from, Value& to);

 private:
  HashSet<const Graph*> indexed_;
  HashMap<const Value*, std::vector<size_t>> positions_;
};

/// Makes `heir` look like `original`: it takes its name, its doc string and metadata, and its type
/// and shape as they are. It keeps its own only where `original` has none.
void inherit(Value& heir, const Value& original);

/// Adds to the declaration of `kept` what that of an equal value knows and it does not. Where they
/// conflict one is stale, and `kept` stays as it is.
void refine_declaration(Value& kept, const Value& other);

/// Gives `kept` what is worth keeping of an equal value that goes away. The declarations of inputs,
/// outputs and initializers never change.
void absorb(Value& kept, const Value& dropped);

/// Adds the metadata of `from` whose keys `to` lacks.
void add_missing_metadata(Annotated& to, const Annotated& from);

/// Declares an initializer with its tensor's type and shape.
void declare_as(Value& value, const Tensor& tensor);

/// Whether Identity, in that version of the standard domain, takes this type. True if it is null.
bool identity_accepts(const Type* type, int64_t opset);

/// Imports the standard domain into a root graph that lacks it, at the version that the rest of the
/// model uses. Returns the version.
int64_t import_standard_domain(Graph& root, const Model& model);

}  // namespace onnxkit
