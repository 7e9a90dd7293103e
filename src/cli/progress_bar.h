#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "cli/console.h"

namespace onnxkit::cli {

/// One line on a terminal. It appears only if the work takes a while, and is erased at the end.
class ProgressBar {
 public:
  /// `label` must outlive it.
  ProgressBar(const Console& console, std::string_view label);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// In bytes. `total` is 0 if it is not known.
  void update(uint64_t done, uint64_t total);
  /// From 0 to 1.
  void update_part(double part);

 private:
  bool is_due();
  std::string bar(double part) const;
  static void draw(const std::string& line);

  std::string_view label_;
  std::chrono::steady_clock::time_point next_draw_;
  bool enabled_;
  bool drawn_ = false;
};

}  // namespace onnxkit::cli
