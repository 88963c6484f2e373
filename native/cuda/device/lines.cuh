// Work along one axis.
#pragma once

namespace gyre::core::cuda {

/// One of the lines of an array [outer, length, inner], from its last entry if it is `reversed`.
struct Line {
  Long first, stride;

  __device__ Line(const LineArguments& a, Long outer, Long column, bool reversed)
      : first((outer * a.length + (reversed ? a.length - 1 : 0)) * a.inner + column),
        stride(reversed ? -a.inner : a.inner) {}
  __device__ Long operator[](Long step) const { return first + step * stride; }
};

/// The entries that a member of a team has in a running sum. The tiles' totals are lines [outer, tiles,
/// inner] of their own, which are summed in the same way: `Term` is then their accumulator.
template <class T, class Term>
struct Chunk {
  Long column, tile, begin, end;
  Line line;

  __device__ Chunk(const LineArguments& a, const Team& team, Long outer)
      : column(peel(outer, a.inner)),
        tile(peel(outer, a.tiles)),
        begin((tile * a.team.members + team.member) * a.chunk),
        end(team.live ? minimum(begin + a.chunk, a.length) : 0),
        line(a, outer, column, a.reversed) {}

  static __device__ void add(Sum<T>& sum, T term) { sum.add(term); }
  static __device__ void add(Sum<T>& sum, Sum<T> term) { sum.merge(term); }
  static __device__ void write(T& target, Sum<T> sum) { target = sum.result(); }
  static __device__ void write(Sum<T>& target, Sum<T> sum) { target = sum; }

  __device__ Sum<T> total(const LineArguments& a) const {
    Sum<T> sum = Sum<T>::identity();
    for (Long step = begin; step < end; ++step) add(sum, as<Term>(a.from)[line[step]]);
    return sum;
  }
};

template <class T, class Term>
__device__ void sumTiles(const LineArguments& a) {
  GYRE_FOR_EACH_BLOCK(block, a.team.blocks) {
    const Team team(a.team, block);
    Sum<T> sum = Chunk<T, Term>(a, team, team.output).total(a);
    if (team.combine(sum, nullptr)) as<Sum<T>>(a.partials)[team.output] = sum;
  }
}

/// By now `partials` has the running sums of the tiles' totals.
template <class T, class Term>
__device__ void runningSums(const LineArguments& a) {
  GYRE_FOR_EACH_BLOCK(block, a.team.blocks) {
    const Team team(a.team, block);
    const Chunk<T, Term> chunk(a, team, team.output);
    Sum<T> sum = a.team.members > 1 ? team.before(chunk.total(a)) : Sum<T>::identity();
    if (team.live && chunk.tile > 0) sum.merge(as<Sum<T>>(a.partials)[team.output - a.inner]);
    for (Long step = chunk.begin; step < chunk.end; ++step) {
      chunk.add(sum, as<Term>(a.from)[chunk.line[step]]);
      chunk.write(as<Term>(a.to)[chunk.line[step]], sum);
    }
  }
}

/// A thread to a line: in any other order a product could overflow where the CPU's does not.
template <class T, class Wide, bool kHasTerms>
__device__ void runningProducts(const LineArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const Line line(a, item / a.inner, item % a.inner, a.reversed);
    Wide running{};
    for (Long step = 0; step < a.length; ++step) {
      const auto factor = numberAs<Wide>(as<T>(a.from)[line[step]]);
      if constexpr (kHasTerms) {
        running = (isZero(running) || isZero(factor) ? Wide{} : running * factor) +
                  numberAs<Wide>(as<T>(a.terms)[line[step]]);
      } else {
        running = step == 0 ? factor : running * factor;
      }
      as<T>(a.to)[line[step]] = numberAs<T>(running);
    }
  }
}

/// The first extreme so far, in whatever order the entries come. NaN wins.
template <class T, bool kLargest>
struct PlaceOfExtreme {
  T value;
  int place;  ///< negative if there is none yet

  __device__ void merge(PlaceOfExtreme other) {
    const auto beats = [](T x, T y) { return y == y && !(kLargest ? x <= y : x >= y); };
    if (other.place < 0) return;
    if (place < 0 || beats(other.value, value) || (!beats(value, other.value) && other.place < place))
      *this = other;
  }
};

template <class T, bool kLargest>
__device__ void findExtremes(const LineArguments& a) {
  GYRE_FOR_EACH_BLOCK(block, a.team.blocks) {
    const Team team(a.team, block);
    const Line line(a, team.output / unsigned(a.inner), team.output % unsigned(a.inner), false);
    PlaceOfExtreme<T, kLargest> best{T(0), -1};
    for (unsigned step = team.first(); step < team.terms(); step += team.step())
      best.merge({as<T>(a.from)[line[step]], int(step)});
    if (team.combine(best, a.partials)) as<int>(a.to)[team.output] = maximum(best.place, 0);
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
