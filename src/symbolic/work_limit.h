#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace onnxkit {

/// Caps the work on expressions that this thread does until the end of the block, counted in the
/// symbols and operations that are built or read. Proofs and simplifications call each other, so
/// their own caps would multiply. Once any enclosing limit is spent, they give up.
class WorkLimit {
 public:
  static constexpr uint64_t kPerQuestion = 4000;
  static constexpr uint64_t kPerList = 4 * kPerQuestion;
  static constexpr uint64_t kPerNode = 2 * kPerList;

  explicit WorkLimit(uint64_t work = kPerQuestion) noexcept
      : outer_end_(std::exchange(meter().end, std::min(meter().end, meter().done + work))) {}
  ~WorkLimit() { meter().end = outer_end_; }
  WorkLimit(const WorkLimit&) = delete;
  WorkLimit& operator=(const WorkLimit&) = delete;

  static void charge(uint64_t work) noexcept { meter().done += work; }
  static bool is_spent() noexcept { return meter().done >= meter().end; }
  static uint64_t work_done() noexcept { return meter().done; }

 private:
  friend class WorkApart;

  struct Meter {
    uint64_t done = 0;
    uint64_t end = std::numeric_limits<uint64_t>::max();
  };

  static Meter& meter() noexcept {
    thread_local Meter state;
    return state;
  }

  uint64_t outer_end_;
};

/// Until the end of the block, work does not count against the enclosing limits.
class WorkApart {
 public:
  WorkApart() noexcept : outer_(std::exchange(WorkLimit::meter(), {})) {}
  ~WorkApart() { WorkLimit::meter() = outer_; }
  WorkApart(const WorkApart&) = delete;
  WorkApart& operator=(const WorkApart&) = delete;

 private:
  WorkLimit::Meter outer_;
};

}  // namespace onnxkit
