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

/// For work that is cut into so many blocks, however many the launch has.
#define GYRE_FOR_EACH_BLOCK(block, blocks) \
  for (unsigned block = blockIdx.x; block < (blocks); block += gridDim.x)

inline __device__ char* sharedBytes() {
  alignas(16) __shared__ char bytes[32 * kBlockThreads];
  return bytes;
}

/// One for each thread. All users share the memory, as a loop's kernel may hold many; each ends with a
/// barrier.
template <class T>
__device__ T* sharedItems() {
  static_assert(sizeof(T) <= 32);
  return as<T>(sharedBytes());
}

/// What the block's first thread passes. Every thread calls it.
inline __device__ int fromLeader(int value) {
  __shared__ int passed;
  if (threadIdx.x == 0) passed = value;
  __syncthreads();
  value = passed;
  __syncthreads();
  return value;
}

/// For a word that other blocks write during the launch.
inline __device__ Word freshly(Word& word) { return atomicAdd(&word, Word(0)); }

#ifdef __CUDA_ARCH__
inline __device__ Word nanoseconds() {
  Word now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
#endif

/// The first to ask starts the slice.
inline __device__ Word startOf(Timing& timing, Word now) {
  const Word started = atomicCAS(&timing.started, Word(0), now);
  return started == 0 ? now : started;
}

inline __device__ bool isOutOfTime(Timing& timing) {
  const Word now = nanoseconds();
  atomicMax(&timing.latest, now);
  return maximum<Long>(Long(now - startOf(timing, now)), 0) >= timing.slice;
}

inline __device__ Timing& timingOf(const Reporter& reporter) { return as<Status>(reporter.status)->timing; }
inline __device__ Word positionOf(const Reporter& reporter) { return unsigned(reporter.launch); }

/// For a step that holds a loop, between stretches of its trips.
inline __device__ bool pausesNow(const Reporter& reporter) {
  if (!isOutOfTime(timingOf(reporter))) return false;
  atomicMax(&timingOf(reporter).pausedAt, positionOf(reporter));
  return true;
}

/// How much work to do between two looks at the clock, in a CPU's nanoseconds.
inline __device__ int stretchFor(const Reporter& reporter, int least) {
  return int(maximum<Long>(minimum<Long>(timingOf(reporter).slice, 4096), least));
}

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

/// Neighbouring elements, which are moved in as few accesses as can be.
template <class T, int kCount>
struct alignas(kCount * sizeof(T) < kWidestAccess ? kCount * sizeof(T) : kWidestAccess) Run {
  T items[kCount];
};

/// Only the first `present` elements are there.
template <int kCount, class T>
__device__ Run<T, kCount> loadRun(const T* first, unsigned present) {
  if (present >= kCount) return *reinterpret_cast<const Run<T, kCount>*>(first);
  Run<T, kCount> run{};
#pragma unroll
  for (int index = 0; index < kCount; ++index) {
    if (index < present) run.items[index] = first[index];
  }
  return run;
}

template <int kCount, class T>
__device__ void storeRun(T* first, unsigned present, const Run<T, kCount>& run) {
  if (present >= kCount) {
    *reinterpret_cast<Run<T, kCount>*>(first) = run;
    return;
  }
#pragma unroll
  for (int index = 0; index < kCount; ++index) {
    if (index < present) first[index] = run.items[index];
  }
}

/// The widest piece of memory that a thread moves at once.
struct alignas(16) Quad {
  Word low, high;
};

}  // namespace gyre::core::cuda
