// A stable sort with a thread for each entry. In each pass an entry finds its place among a few sorted runs
// by bisection. A block does the first passes by itself.
#pragma once

namespace gyre::core::cuda {

/// A key, and then in the lowest 32 bits the place that it came from. So no two of a line are equal.
template <int kWords>
struct alignas(kWords == 1 ? 8 : 16) SortEntry {
  Word words[kWords];

  __device__ unsigned place() const { return unsigned(words[kWords - 1]); }
  __device__ bool operator<(const SortEntry& other) const {
    bool isLess = false;
#pragma unroll
    for (int word = kWords - 1; word >= 0; --word)
      isLess = words[word] < other.words[word] || (words[word] == other.words[word] && isLess);
    return isLess;
  }
};

/// Keys order as their numbers do, with -0 below 0 and NaN last.
template <class T>
__device__ auto keyOf(T value) {
  using Bits = decltype(bitsOf(value));
  constexpr Bits kSign = Bits(1) << (8 * sizeof(Bits) - 1);
  const Bits bits = bitsOf(value);
  return value != value ? ~Bits(0) : bits & kSign ? ~bits : bits | kSign;
}
inline __device__ unsigned keyOf(int value) { return unsigned(value) ^ 0x80000000U; }
inline __device__ unsigned keyOf(unsigned value) { return value; }

/// Both zeros are equal.
template <class T>
__device__ SortEntry<1> entryFor(T value, unsigned place) {
  return {{Word(keyOf(value + T(0))) << 32 | place}};
}
inline __device__ SortEntry<2> entryFor(double value, unsigned place) { return {{keyOf(value + 0), place}}; }
inline __device__ SortEntry<2> entryFor(Complex<float> value, unsigned place) {
  return {{Word(value.re != value.re || value.im != value.im) << 32 | keyOf(value.re + 0),
           Word(keyOf(value.im + 0)) << 32 | place}};
}
inline __device__ SortEntry<4> entryFor(Complex<double> value, unsigned place) {
  return {{value.re != value.re || value.im != value.im, keyOf(value.re + 0), keyOf(value.im + 0), place}};
}

/// Where entry `index` of a line goes when its run is merged with its neighbours. `run` is a power of two.
template <class Entry>
__device__ unsigned placeInMerge(const Entry* line, unsigned length, unsigned index, unsigned run) {
  constexpr int kWays = SortArguments::kWays;
  const Entry own = line[index];
  const unsigned group = index / run / kWays * kWays * run;
  unsigned earlier[kWays] = {};
  // The searches go side by side, so that their loads do not wait for one another.
  for (unsigned step = run; step > 0; step /= 2) {
#pragma unroll
    for (int way = 0; way < kWays; ++way) {
      const Word probe = Word(way) * run + group + earlier[way] + step - 1;
      if (earlier[way] + step <= run && probe < length && line[probe] < own) earlier[way] += step;
    }
  }
  unsigned place = group;
#pragma unroll
  for (int way = 0; way < kWays; ++way) place += earlier[way];
  return place;
}

/// Leaves runs of a block's size in `entries`. A block takes a part of one line, or as many whole ones as
/// fit. `read(line, index)` gives an entry.
template <class Read>
__device__ void sortTiles(Extent items, Long length, Pointer entries, const Read& read) {
  using Entry = decltype(read(0, 0));
  const unsigned width = unsigned(minimum<Long>(length, kBlockThreads)), linesPerTile = kBlockThreads / width;
  const unsigned lines = unsigned(liveItems(items) / length),
                 tilesPerLine = unsigned((length + width - 1) / width);
  const unsigned own = threadIdx.x % width;
  Entry* shared = sharedItems<Entry>() + (threadIdx.x - own);
  GYRE_FOR_EACH_BLOCK(tile, (lines + linesPerTile - 1) / linesPerTile * tilesPerLine) {
    const unsigned line = tile / tilesPerLine * linesPerTile + threadIdx.x / width,
                   first = tile % tilesPerLine * width;
    const unsigned count = minimum(width, unsigned(length) - first);
    const bool isLive = threadIdx.x / width < linesPerTile && line < lines && own < count;
    const Entry entry = isLive ? read(line, first + own) : Entry{};
    unsigned place = own;
    for (unsigned run = 1; run < width; run *= SortArguments::kWays) {
      if (isLive) shared[place] = entry;
      __syncthreads();
      if (isLive) place = placeInMerge(shared, count, place, run);
      __syncthreads();
    }
    if (isLive) as<Entry>(entries)[line * length + first + place] = entry;
  }
}

inline __device__ Long elementOf(const SortArguments& a, Long line, Long index) {
  const Long column = peel(line, a.inner);
  return (line * a.length + index) * a.inner + column;
}

template <class T>
__device__ void sortTilesOfLines(const SortArguments& a) {
  sortTiles(a.extent, a.length, a.entries, [&](Long line, unsigned index) {
    return entryFor(as<T>(a.from)[elementOf(a, line, index)], index);
  });
}

template <int kWords>
__device__ void mergeRuns(const SortArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long line = item;
    const Long index = peel(line, a.length);
    const auto* entries = as<SortEntry<kWords>>(a.entries) + (item - index);
    as<SortEntry<kWords>>(a.merged)[item - index + placeInMerge(entries, a.length, index, a.run)] =
        entries[index];
  }
}

template <int kWords>
__device__ void writeOrder(const SortArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long line = item;
    const Long index = peel(line, a.length);
    as<int>(a.to)[elementOf(a, line, index)] = int(as<SortEntry<kWords>>(a.entries)[item].place());
  }
}

/// `inner` is 1.
template <int kWords, class Unit>
__device__ void writeSorted(const SortArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long line = item;
    const Long index = peel(line, a.length);
    as<Unit>(a.to)[item] = as<Unit>(a.from)[item - index + as<SortEntry<kWords>>(a.entries)[item].place()];
  }
}

}  // namespace gyre::core::cuda
