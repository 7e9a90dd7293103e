#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "onnxkit/passes/pass.h"

namespace onnxkit {

/// What one pass did, summed over the times that it ran.
struct PassStatistics {
  std::string name;
  size_t runs = 0;
  size_t changes = 0;
  double seconds = 0;
};

/// Runs passes in order, and again while any of them changes the model, up to `max_rounds` times.
/// It is a pass itself, so managers nest.
class PassManager : public Pass {
 public:
  explicit PassManager(std::vector<std::shared_ptr<Pass>> passes, size_t max_rounds = 1);

  std::string name() const override { return "pass-manager"; }

  /// Of the latest run: one entry for each name, those of nested managers included, in the order
  /// that they first ran.
  const std::vector<PassStatistics>& statistics() const noexcept { return statistics_; }

  /// Whether the last round of the latest run changed nothing.
  bool reached_fixed_point() const noexcept { return reached_fixed_point_; }

 protected:
  size_t apply(Model& model) override;

 private:
  std::vector<std::shared_ptr<Pass>> passes_;
  size_t max_rounds_;
  std::vector<PassStatistics> statistics_;
  bool reached_fixed_point_ = false;
};

}  // namespace onnxkit
