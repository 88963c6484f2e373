// What the kernels of routines call. `routine(share, budget)` says whether it paused.
#pragma once

namespace gyre::core::cuda {

/// The arena holds other types at other times. NVRTC does not take different types to lie apart.
template <class T>
__device__ T& memoryAt(Long address) {
  return *reinterpret_cast<T*>(address);
}

/// A routine trusts what earlier steps have checked, so it does not run behind one that failed.
inline __device__ bool followsFailure(const RoutineArguments& a) {
  const Word failure = as<Status>(a.reporter.status)->failure;
  return failure != 0 && failure != a.reporter.launch;
}

template <class Routine>
__device__ void runShares(const RoutineArguments& a, const Routine& routine) {
  if (followsFailure(a)) return;
  GYRE_FOR_EACH(share, a.extent) routine(share, 0);
}

template <class Routine>
__device__ void runLanes(const RoutineArguments& a, const Routine& routine) {
  if (followsFailure(a)) return;
  GYRE_FOR_EACH(share, a.extent) {
    while (routine(share, stretchFor(a.reporter, a.leastBudget)) && !pausesNow(a.reporter)) {
    }
  }
}

template <class Routine>
__device__ void runNest(const RoutineArguments& a, const Routine& routine) {
  if (firstItem() != 0) return;
  Word& resumesAt = timingOf(a.reporter).resumesAt;
  if (resumesAt == positionOf(a.reporter)) {
    resumesAt = 0;
  } else {
    for (int word = 0; word < a.wordCount; ++word) as<unsigned>(a.words)[word] = 0;
  }
  runLanes(a, routine);
}

/// Each word is led by the share, so the lowest that fails wins all of them with no lock.
inline __device__ bool leaveFailed(const RoutineArguments& a, Long share, int site, Word shown) {
  report(a.reporter, share, site);
  Word* kept = as<Status>(a.reporter.status)->shown;
  const Word lead = Word(~unsigned(share)) << 32;
  atomicMax(kept, lead | unsigned(shown));
  atomicMax(kept + 1, lead | shown >> 32);
  return false;
}

}  // namespace gyre::core::cuda
