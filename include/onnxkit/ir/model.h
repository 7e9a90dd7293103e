#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "onnxkit/ir/device.h"
#include "onnxkit/ir/function.h"
#include "onnxkit/ir/graph.h"
#include "onnxkit/support/annotated.h"
#include "onnxkit/support/object.h"

namespace onnxkit {

/// One step of training. Its graphs and bindings cite the values of the main graph by name only, so
/// in the IR those are values that nothing defines.
struct TrainingInfo {
  /// Either may be null.
  Ref<Graph> initialization;
  Ref<Graph> algorithm;
  Metadata initialization_binding;
  Metadata update_binding;
  Residue residue;
};

/// A graph with its functions and its description. Its opset imports are those of the graph.
class Model final : public Object, public Annotated {
 public:
  static Ref<Model> create(Ref<Graph> graph, int64_t ir_version);

  Graph& graph() const noexcept { return *graph_; }
  void set_graph(Ref<Graph> graph);

  /// Null if there is none. Linear in their number.
  Function* find_function(OpId id) const noexcept;

  int64_t ir_version = 0;
  std::optional<std::string> producer_name;
  std::optional<std::string> producer_version;
  std::optional<std::string> domain;
  std::optional<int64_t> model_version;
  std::vector<Ref<Function>> functions;
  std::vector<TrainingInfo> training_info;
  std::vector<DeviceConfiguration> device_configurations;

 private:
  friend struct IrAccess;
  struct Origin;

  Model() = default;
  ~Model() override = default;

  Ref<Graph> graph_;
  std::shared_ptr<const Origin> origin_;
};

}  // namespace onnxkit
