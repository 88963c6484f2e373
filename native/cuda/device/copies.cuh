// Kernels that move data, and the lane partition.
#pragma once

namespace gyre::core::cuda {

template <class Unit>
__device__ void copy(const CopyArguments& a) {
  GYRE_FOR_EACH(item, a.extent) as<Unit>(a.to)[item] = as<Unit>(a.from)[item];
}

inline __device__ void iota(const CopyArguments& a) {
  GYRE_FOR_EACH(item, a.extent) as<int>(a.to)[item] = int(item);
}

/// A warp takes a small tile, so that it uses whole memory sectors on both sides.
template <class T>
__device__ void transpose(const TransposeArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long rest = item;
    Long column = peel<Long>(rest, TransposeArguments::kTileColumns);
    Long row = peel<Long>(rest, TransposeArguments::kTileRows);
    column += peel(rest, a.tileColumns) * TransposeArguments::kTileColumns;
    row += peel(rest, a.tileRows) * TransposeArguments::kTileRows;
    if (row >= a.rows || column >= a.columns) continue;
    as<T>(a.to)[(rest * a.columns + column) * a.rows + row] =
        as<T>(a.from)[(entryOf(a.source, rest) * a.rows + row) * a.columns + column];
  }
}

/// Repeats matrices of `columns` elements as a batch asks.
template <class T>
__device__ void copyBroadcast(const TransposeArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long element = peel(entry, a.columns);
    as<T>(a.to)[item] = as<T>(a.from)[entryOf(a.source, entry) * a.columns + element];
  }
}

template <class T>
__device__ void convert(const ConvertArguments& a) {
  const Long read = a.read.lanes ? liveItems(a.read) : liveItems(a.extent);
  GYRE_FOR_EACH(item, a.extent) {
    const T* from = as<T>(a.from) + item * a.fromParts;
    T* to = as<T>(a.to) + item * a.toParts;
    bool real = a.fromParts == 1 || item >= read;
    if (a.bins != 0 && !real) {
      // There are fewer than 2^32 items, and wider division is slow.
      const Long bin = unsigned(item) / unsigned(a.inner) % unsigned(a.bins);
      real = bin == 0 || bin == a.nyquist;
    }
    const T re = item < read ? from[0] * T(a.scale) : T(0);
    if (a.toParts == 2) to[1] = real ? T(0) : from[1] * T(a.scale);
    to[0] = re;
  }
}

/// The same in place and with no scale, where only those bins change. An item is one of them in one line.
template <class T>
__device__ void makeBinsReal(const ConvertArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long line = item;
    const Long column = peel(line, a.inner);
    const Long bin = peel<Long>(line, a.nyquist == 0 ? 1 : 2) * a.nyquist;
    as<T>(a.to)[2 * ((line * a.bins + bin) * a.inner + column) + 1] = 0;
  }
}

/// The sum of `own` over the block's earlier threads. `total` becomes that over all of them.
inline __device__ int scanBlock(int own, int& total) {
  __shared__ int sums[2][kBlockThreads];
  int sum = own;
  int side = 0;
  for (unsigned distance = 1; distance < kBlockThreads; distance *= 2, side ^= 1) {
    sums[side][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= distance) sum += sums[side][threadIdx.x - distance];
  }
  sums[side][threadIdx.x] = sum;
  __syncthreads();
  total = sums[side][kBlockThreads - 1];
  __syncthreads();
  return sum - own;
}

/// The run of lanes that a thread of a partition looks at.
struct LaneRun {
  Long begin, end;
  int trues = 0;

  __device__ LaneRun(const PartitionArguments& a, unsigned block)
      : begin((block * kBlockThreads + threadIdx.x) * a.chunk),
        end(minimum(begin + a.chunk, liveItems(a.extent))) {
    for (Long lane = begin; lane < end; ++lane) trues += a.flags[lane] != 0;
  }
};

/// No block needs the count of the last.
inline __device__ void countTrueLanes(const PartitionArguments& a) {
  GYRE_FOR_EACH_BLOCK(block, a.blocks - 1) {
    int total;
    scanBlock(LaneRun(a, block).trues, total);
    if (threadIdx.x == 0) as<int>(a.blockCounts)[block] = total;
  }
}

/// Leaves the numbers of true and of live lanes after the blocks' counts.
inline __device__ void listLanes(const PartitionArguments& a) {
  int* counts = as<int>(a.blockCounts);
  GYRE_FOR_EACH_BLOCK(block, a.blocks) {
    int before = 0;
    if (block > 0) {
      int own = 0;
      for (unsigned earlier = threadIdx.x; earlier < block; earlier += kBlockThreads) own += counts[earlier];
      scanBlock(own, before);
    }
    const LaneRun run(a, block);
    int total;
    Long trues = before + scanBlock(run.trues, total);
    for (Long lane = run.begin; lane < run.end; ++lane) {
      as<int>(a.lists)[a.flags[lane] != 0 ? trues++ : a.lanes + lane - trues] = int(lane);
    }
    if (block + 1 == a.blocks && threadIdx.x == 0) {
      counts[a.blocks] = before + total;
      counts[a.blocks + 1] = int(liveItems(a.extent));
    }
  }
}

inline __device__ void listLateLanes(const PartitionArguments& a) {
  const int* counts = as<int>(a.blockCounts) + a.blocks;
  int* lists = as<int>(a.lists);
  const int trues = counts[0];
  int firstLate = 0;
  for (int end = trues; firstLate < end;) {
    const int middle = firstLate + (end - firstLate) / 2;
    if (lists[middle] < trues) {
      firstLate = middle + 1;
    } else {
      end = middle;
    }
  }
  for (Long item = firstItem(); item < trues - firstLate; item += itemStep()) {
    lists[2 * a.lanes + item] = lists[firstLate + item];
  }
  if (firstItem() != 0) return;
  lists[3 * a.lanes] = trues;
  lists[3 * a.lanes + 1] = counts[1] - trues;
  lists[3 * a.lanes + 2] = trues - firstLate;
}

}  // namespace gyre::core::cuda
