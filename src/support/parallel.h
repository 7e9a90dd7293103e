#pragma once

#include <cstddef>
#include <functional>

namespace onnxkit {

/// How many processors this process may run on; at least 1.
size_t available_threads() noexcept;

/// Calls `task(index, worker)` for each index below `count`, on up to `threads` threads, this one
/// included. `worker` is below `threads`, and calls that share one never overlap.
///
/// Once a task throws no new ones start, and the error of the lowest index is rethrown.
void parallel_for(size_t count, size_t threads,
                  const std::function<void(size_t index, size_t worker)>& task);

}  // namespace onnxkit
