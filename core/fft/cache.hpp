// The plans that were used last, for all threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/function_ref.hpp"
#include "fft/fft.hpp"
#include "fft/plan.hpp"

namespace gyre::core::fft {

/// The cache holds more than this only while it holds a single plan.
inline constexpr uint64_t kCacheBytes = uint64_t{16} << 20;

enum class PlanKind : uint8_t { complexRows, realRows, shortRealRows, columns };

struct PlanKey {
  /// Stands for both the precision and the instruction set.
  const void* kernels;
  size_t length;
  PlanKind kind;
  Engine engine;

  bool operator==(const PlanKey&) const = default;
};

/// `make` runs with no lock held, so it may use the cache itself.
std::shared_ptr<const Plan> cachedPlan(const PlanKey& key, FunctionRef<std::shared_ptr<const Plan>()> make);

}  // namespace gyre::core::fft
