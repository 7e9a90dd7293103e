#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "onnxkit/runtime/session.h"
#include "runtime/ort.h"
#include "runtime/port_checks.h"
#include "runtime/values.h"

namespace onnxkit::runtime {

/// Nothing in it changes once it is made, so threads may share it.
struct Session::State {
  /// A new copy of the model as it was, for the caller to analyse or edit. Its large tensors have
  /// their types and shapes, but reading one throws IoError.
  Ref<Model> structure() const;

  Owned<OrtSession> session;
  /// Each has a type, which is of kind kUnknown if the model declares none.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, size_t, std::less<>> input_indices;
  std::map<std::string, size_t, std::less<>> output_indices;
  NamedSizes named_sizes;

  std::vector<std::string> providers;
  Place place;
  void* cuda_stream = nullptr;
  /// Whether they were asked for and the model allows them. A run then captures one unless its
  /// `gpu_graph_id` is -1.
  bool cuda_graphs = false;

  /// What Session::run() runs with.
  Owned<OrtRunOptions> run_options;
  /// What structure() decodes.
  Buffer encoded_structure;
};

}  // namespace onnxkit::runtime
