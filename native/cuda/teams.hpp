// How threads share the results of a reduction. It follows from the shape alone, and so does the order of a
// sum.
#pragma once

#include <bit>

#include "cuda/step.hpp"

namespace gyre::core::cuda {

/// That of a compensated complex sum.
inline constexpr int64_t kLargestAccumulator = 32;

inline unsigned powerOfTwoFor(int64_t count) {
  return std::bit_ceil(static_cast<unsigned>(std::clamp<int64_t>(count, 1, kBlockThreads)));
}

/// Teams of about `members` along an axis whose entries lie `inner` apart. Neighbouring threads read
/// neighbouring memory: along that axis if it is the last, else across.
inline TeamLayout teamsOf(int64_t members, int64_t inner, int64_t results) {
  const unsigned size =
      powerOfTwoFor(std::min<int64_t>(members, kBlockThreads / powerOfTwoFor(std::min<int64_t>(inner, 32))));
  return {.members = size,
          .spacing = inner == 1 ? 1 : kBlockThreads / size,
          .splits = 1,
          .blocks = static_cast<unsigned>(divideUp(results, kBlockThreads / size))};
}

/// The one or two launches that reduce the middle axis of [outer, length, inner].
class TeamLaunches {
 public:
  TeamLaunches(int64_t outer, int64_t length, int64_t inner) : results_(outer * inner) {
    constexpr int64_t kTermsPerThread = 8;
    const int64_t spare = std::max<int64_t>(kBusyThreads / std::max<int64_t>(results_, 1), 1);
    first_ = teamsOf(std::min(length / kTermsPerThread, inner == 1 ? std::max<int64_t>(spare, 32) : spare),
                     inner, results_);
    first_.length = static_cast<unsigned>(length);
    const int64_t splits = std::min(spare / first_.members, length / first_.members / (4 * kTermsPerThread));
    first_.splits = static_cast<unsigned>(std::max<int64_t>(splits, 1));
    first_.blocks *= first_.splits;
  }

  /// Of the scratch area, for each accumulator.
  int64_t partialBytes() const {
    return first_.splits > 1 ? results_ * first_.splits * kLargestAccumulator : 0;
  }

  void forEach(const Call& call, FunctionRef<void(const TeamLayout&)> launch) const {
    TeamLayout layout = first_;
    layout.outputs = call.extent(results_);
    launch(layout);
    if (first_.splits == 1) return;
    layout = teamsOf(first_.splits / 2, 1, results_);
    layout.outputs = call.extent(results_);
    layout.length = first_.splits;
    layout.merging = 1;
    launch(layout);
  }

 private:
  int64_t results_;
  TeamLayout first_{};
};

}  // namespace gyre::core::cuda
