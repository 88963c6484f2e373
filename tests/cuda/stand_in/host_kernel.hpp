// What the stand-in shares with the kernels that it compiles.
#pragma once

namespace gyre::core::cuda::stand_in {

struct HostKernel {
  void (*run)(const void* parameter);
  unsigned long parameterBytes;
  /// The image of its library, where shared memory lies.
  const char* imageBegin;
  const char* imageEnd;
};

struct Coordinate {
  unsigned x, y;
};

struct Place {
  Coordinate thread, block, grid;
};

}  // namespace gyre::core::cuda::stand_in

#pragma GCC visibility push(default)
extern "C" {
extern gyre::core::cuda::stand_in::Place standInPlace;
void standInBarrier();
unsigned long long standInNanoseconds();
void standInAtomic(const void* address, unsigned long bytes);
}
#pragma GCC visibility pop
