// How threads find their work, and how they report a failure.
#pragma once

namespace gyre::core::cuda {

template <class T>
__device__ T* as(Pointer pointer) {
  return reinterpret_cast<T*>(pointer);
}

/// After a failure the count may be anything, and the launches that were queued behind it must do no harm.
inline __device__ Long liveItems(const Extent& extent) {
  if (!extent.lanes) return extent.leading * extent.perLane;
  return maximum<Long>(0, minimum<Long>(*as<int>(extent.lanes), extent.leading)) * extent.perLane;
}

inline __device__ unsigned firstItem() { return blockIdx.x * kBlockThreads + threadIdx.x; }
inline __device__ unsigned itemStep() { return gridDim.x * kBlockThreads; }

#define GYRE_FOR_EACH(item, extent) \
  for (Long item = firstItem(), item##End = liveItems(extent); item < item##End; item += itemStep())

/// Takes the fastest coordinate off a flat index.
template <class T>
__device__ T peel(T& index, T size) {
  const T rest = index / size;
  const T coordinate = index - rest * size;
  index = rest;
  return coordinate;
}

/// Indices nearly always fit in 32 bits, where division is several times as fast.
inline __device__ Long peel(Long& index, Long size) {
  const Long rest = (index | size) >> 32 == 0 ? unsigned(index) / unsigned(size) : index / size;
  const Long coordinate = index - rest * size;
  index = rest;
  return coordinate;
}

/// A batch has fewer than 2^32 entries.
inline __device__ Long entryOf(const Broadcast& map, Long entry) {
  Long found = 0;
  // A fixed trip count keeps the spans out of local memory.
#pragma unroll
  for (int index = 0; index < Broadcast::kMostSpans; ++index) {
    const Broadcast::Span& span = map.spans[index];
    if (index < map.count)
      found += unsigned(entry) / unsigned(span.divisor) % unsigned(span.size) * span.stride;
  }
  return found;
}

/// Keeps the run's first failing launch and, within it, the lowest entry: what the CPU would report.
inline __device__ void report(const Reporter& reporter, Long entry, int index) {
  Status* status = as<Status>(reporter.status);
  const Word earlier = atomicCAS(&status->failure, Word(0), reporter.launch);
  if (earlier != 0 && earlier != reporter.launch) return;
  atomicMax(&status->firstFailed, Word(~unsigned(entry)) << 32 | unsigned(index));
}

template <int kPointers, int kNumbers>
struct KernelArguments {
  KernelHeader header;
  Pointer pointers[kPointers];
  unsigned numbers[kNumbers];
};

/// The widest piece of memory that a thread moves at once.
struct alignas(16) Quad {
  Word low, high;
};

}  // namespace gyre::core::cuda
