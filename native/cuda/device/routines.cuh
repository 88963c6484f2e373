// What the kernels of routines call.
#pragma once

namespace gyre::core::cuda {

/// The arena holds other types at other times. NVRTC does not take different types to lie apart.
template <class T>
__device__ T& memoryAt(Long address) {
  return *reinterpret_cast<T*>(address);
}

inline __device__ unsigned bitsOf(bool a) { return a; }
inline __device__ unsigned bitsOf(int a) { return unsigned(a); }
inline __device__ unsigned bitsOf(unsigned a) { return a; }
inline __device__ unsigned bitsOf(float a) { return __float_as_uint(a); }
inline __device__ Word bitsOf(double a) { return Word(__double_as_longlong(a)); }
inline __device__ float floatOf(unsigned bits) { return __uint_as_float(bits); }
inline __device__ double floatOf(Word bits) { return __longlong_as_double(Long(bits)); }

// The slow paths of the formulas. They are long and rarely taken, so there is one copy of each.
inline __device__ __noinline__ double exactSin(double a, double) { return sin(a); }
inline __device__ __noinline__ double exactCos(double a, double) { return cos(a); }
inline __device__ __noinline__ double exactMod(double a, double b) { return fmod(a, b); }

/// A routine trusts what earlier steps have checked, so it does not run behind one that failed.
inline __device__ bool hasShare(const RoutineArguments& a) {
  if (firstItem() >= a.shares) return false;
  const Word failure = as<Status>(a.reporter.status)->failure;
  return failure == 0 || failure == a.reporter.launch;
}

/// Most threads only read, so that they do not queue for one address.
inline __device__ void raiseTo(Word* most, Word value) {
  if (*most < value) atomicMax(most, value);
}

inline __device__ void leaveDone(const RoutineArguments& a, int budget) {
  raiseTo(&as<Status>(a.reporter.status)->spent, Word(Long(a.budget) - budget));
}

inline __device__ void leavePaused(const RoutineArguments& a, int budget) {
  raiseTo(&as<Status>(a.reporter.status)->paused, 1);
  leaveDone(a, budget);
}

/// Each word is led by the share, so the lowest that fails wins all of them with no lock.
inline __device__ void leaveFailed(const RoutineArguments& a, int site, Word shown) {
  report(a.reporter, firstItem(), site);
  Word* kept = as<Status>(a.reporter.status)->shown;
  const Word share = Word(~firstItem()) << 32;
  atomicMax(kept, share | unsigned(shown));
  atomicMax(kept + 1, share | shown >> 32);
}

}  // namespace gyre::core::cuda
