#pragma once

#include <cstddef>

#include "base/function_ref.hpp"

namespace gyre::core {

/// Where large steps divide their work. This base runs it on the calling thread; `native/` has a pool.
/// Results must not depend on `count()`: split work by its size, never by the number of workers.
class Workers {
 public:
  virtual ~Workers() = default;
  virtual size_t count() const { return 1; }

  /// Calls `task(index, worker)` for each index below `tasks` and waits for all. `worker < count()` tells a
  /// task which scratch area is its own. It allocates nothing, and rethrows what a task throws.
  virtual void run(size_t tasks, FunctionRef<void(size_t index, size_t worker)> task) {
    for (size_t index = 0; index < tasks; ++index) task(index, 0);
  }
};

}  // namespace gyre::core
