// As much of CUDA C as the kernels use, for the host's compiler. It follows host_kernel.hpp.
#define __device__
#define __global__
#define __noinline__
#define __shared__ static
#define __launch_bounds__(...)
#define __syncthreads standInBarrier
#define __threadfence() (void)0
#define nanoseconds standInNanoseconds
#define threadIdx standInPlace.thread
#define blockIdx standInPlace.block
#define gridDim standInPlace.grid

#define UNARY(name)                                             \
  inline float name(float a) { return __builtin_##name##f(a); } \
  inline double name(double a) { return __builtin_##name(a); }
#define BINARY(name)                                                        \
  inline float name(float a, float b) { return __builtin_##name##f(a, b); } \
  inline double name(double a, double b) { return __builtin_##name(a, b); }

// Only those that are exact. CUDA's `exp`, `pow` and the like do not give the CPU's bits, so no kernel may
// use them.
// clang-format off
UNARY(fabs) UNARY(sqrt) UNARY(floor) UNARY(ceil) UNARY(rint) BINARY(copysign) BINARY(fmod)
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
// clang-format on
inline long long __double_as_longlong(double number) { return __builtin_bit_cast(long long, number); }
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float number) { return __builtin_bit_cast(unsigned, number); }

/// Threads take turns, so a plain update is atomic. It is checked for bounds, but is no race.
template <class T>
[[gnu::no_sanitize("thread")]] T readAtomically(T* address) {
  standInAtomic(address, sizeof(T));
  return *address;
}
template <class T>
[[gnu::no_sanitize("thread")]] T atomicExch(T* address, T value) {
  const T old = readAtomically(address);
  *address = value;
  return old;
}
template <class T>
T atomicAdd(T* address, T value) {
  return atomicExch(address, readAtomically(address) + value);
}
template <class T>
T atomicMax(T* address, T value) {
  const T old = readAtomically(address);
  return atomicExch(address, old < value ? value : old);
}
template <class T>
T atomicCAS(T* address, T expected, T value) {
  const T old = readAtomically(address);
  return atomicExch(address, old == expected ? value : old);
}

extern "C" [[gnu::visibility("default")]] void cudaGraphSetConditional(unsigned long long, unsigned);

// The linker defines these.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

template <auto kKernel, class Parameter>
constexpr gyre::core::cuda::stand_in::HostKernel describeKernel(void (*)(Parameter)) {
  return {[](const void* parameter) { kKernel(*static_cast<const Parameter*>(parameter)); },
          sizeof(Parameter), __ehdr_start, _end};
}

#define EXPORT_KERNEL(name) \
  extern "C" [[gnu::visibility("default")]] const auto host_##name = describeKernel<name>(name);
