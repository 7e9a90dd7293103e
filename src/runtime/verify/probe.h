#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "onnxkit/runtime/session.h"
#include "support/hash_map.h"

namespace onnxkit::runtime::verifying {

/// The feeds that are inputs of the model.
Feeds feeds_for(const Model& model, const Feeds& feeds);

/// Fetches inner values of a sorted model's main graph, on one set of inputs. The arguments must
/// outlive it.
class Probe {
 public:
  Probe(const Model& model, const Feeds& feeds, const SessionOptions& options);

  /// Whether it is the output of a node, and its type is known.
  bool can_fetch(const Value& value) const { return known_.contains(value.name()); }
  /// One whose size depends on data is taken to be as large as the largest other.
  uint64_t bytes_of(const Value& value) const;

  /// Makes a session of only the nodes that they need, since ONNX Runtime keeps every output of a
  /// graph until the run ends, fetched or not. The names are distinct.
  std::vector<Datum> fetch(const std::vector<std::string>& names) const;

 private:
  struct Known {
    Ref<Type> type;
    std::optional<uint64_t> bytes;
  };

  const Model& model_;
  const Feeds& feeds_;
  const SessionOptions& options_;
  Ref<Model> sized_;  // Holds the names in known_.
  HashMap<std::string_view, Known> known_;
  uint64_t largest_ = 0;
};

}  // namespace onnxkit::runtime::verifying
