// Work along one axis. A long line is cut into chunks, whose results a second launch uses.
#pragma once

namespace gyre::core::cuda {

struct Chunk {
  Long column, index, outer, begin, end;

  __device__ Chunk(const LineArguments& a, Long item)
      : column(peel(item, a.inner)),
        index(peel(item, a.chunks)),
        outer(item),
        begin(index * a.chunk),
        end(minimum(begin + a.chunk, a.length)) {}

  __device__ Long element(const LineArguments& a, Long row) const {
    return (outer * a.length + row) * a.inner + column;
  }
  __device__ Long term(const LineArguments& a, Long step) const {
    return element(a, a.flag ? a.length - 1 - step : step);
  }
  __device__ Long partial(const LineArguments& a, Long chunk) const {
    return (outer * a.chunks + chunk) * a.inner + column;
  }
};

template <class T>
__device__ void sumChunks(const LineArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const Chunk chunk(a, item);
    Sum<T> sum = Sum<T>::identity();
    for (Long step = chunk.begin; step < chunk.end; ++step) sum.add(as<T>(a.from)[chunk.term(a, step)]);
    as<Sum<T>>(a.partials)[item] = sum;
  }
}

template <class T>
__device__ void runningSums(const LineArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const Chunk chunk(a, item);
    Sum<T> sum = Sum<T>::identity();
    for (Long earlier = 0; earlier < chunk.index; ++earlier)
      sum.merge(as<Sum<T>>(a.partials)[chunk.partial(a, earlier)]);
    for (Long step = chunk.begin; step < chunk.end; ++step) {
      sum.add(as<T>(a.from)[chunk.term(a, step)]);
      as<T>(a.to)[chunk.term(a, step)] = sum.result();
    }
  }
}

template <class T>
__device__ bool beats(const LineArguments& a, T value, T best) {
  return best == best && !(a.flag ? value <= best : value >= best);
}

template <class T>
__device__ void findChunkExtremes(const LineArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const Chunk chunk(a, item);
    Long place = chunk.begin;
    for (Long row = place + 1; row < chunk.end; ++row) {
      if (beats(a, as<T>(a.from)[chunk.element(a, row)], as<T>(a.from)[chunk.element(a, place)])) place = row;
    }
    as<int>(a.chunks == 1 ? a.to : a.partials)[item] = int(place);
  }
}

/// One item for each line.
template <class T>
__device__ void mergeExtremes(const LineArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const Chunk line(a, item / a.inner * a.chunks * a.inner + item % a.inner);
    int place = as<int>(a.partials)[line.partial(a, 0)];
    for (Long chunk = 1; chunk < a.chunks; ++chunk) {
      const int row = as<int>(a.partials)[line.partial(a, chunk)];
      if (beats(a, as<T>(a.from)[line.element(a, row)], as<T>(a.from)[line.element(a, place)])) place = row;
    }
    as<int>(a.to)[item] = place;
  }
}

template <class T>
__device__ void overlapAdd(const OverlapAddArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long signal = item;
    const Long sample = peel(signal, a.samples);
    const Long last = minimum(sample / a.hop, a.frames - 1);
    T sum = T(0);
    for (Long frame = sample < a.size ? 0 : (sample - a.size) / a.hop + 1; frame <= last; ++frame) {
      sum = plus(sum, as<T>(a.from)[(signal * a.frames + frame) * a.size + sample - frame * a.hop]);
    }
    as<T>(a.to)[item] = sum;
  }
}

}  // namespace gyre::core::cuda
