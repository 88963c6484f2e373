// Scatters, with no atomic arithmetic on floats, so that a rerun gives the same bits. They are those of
// applying the positions in order, unless a row has more than a group of floats added to it.
#pragma once

namespace gyre::core::cuda {

enum Combination { kReplace, kAdd, kKeepLeast, kKeepGreatest };

template <Combination kCombination, class Unit>
__device__ Unit combined(const Unit& old, const Unit& offered) {
  if constexpr (kCombination == kAdd) {
    return plus(old, offered);
  } else if constexpr (kCombination == kKeepLeast) {
    return minimum(old, offered);
  } else if constexpr (kCombination == kKeepGreatest) {
    return maximum(old, offered);
  } else {
    return offered;
  }
}

/// For few positions. A thread owns the rows with one remainder by the window, and each window has one of
/// them.
template <class Unit, Combination kCombination>
__device__ void scatterInTurn(const IndexingArguments& a) {
  const Long live = liveItems(a.positions);
  GYRE_FOR_EACH(item, a.extent) {
    WindowUnit unit(a, item % (a.inner * a.window), 1, a.inner, a.window);
    unit.entry = item / (a.inner * a.window);
    unit.line = peel(unit.entry, a.outer);
    for (Long position = 0; position < live; ++position) {
      const Long start = startOf(a, unit.entry, position);
      if (start < 0) continue;
      const Long offset = (unit.offset + a.window - start % a.window) % a.window;
      Unit& target = as<Unit>(a.x)[unit.inX(a, start + offset)];
      target = combined<kCombination>(target,
                                      as<Unit>(a.windows)[unit.inWindows(a, position * a.window + offset)]);
    }
  }
}

/// To replace at many positions, each row that is written first gets a head: the last place that writes it.
template <bool kClears>
__device__ void markHeads(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, 1, 1, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    if (start < 0) continue;
    int* head = as<int>(a.heads) + unit.entry * a.length + start + unit.offset;
    kClears ? atomicExch(head, -1) : atomicMax(head, int(unit.place(a)));
  }
}

template <class Unit>
__device__ void replaceByHeads(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, a.outer, a.inner, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    const Long row = start + unit.offset;
    if (start < 0 || as<int>(a.heads)[unit.entry * a.length + row] != unit.place(a)) continue;
    as<Unit>(a.x)[unit.inX(a, row)] = as<Unit>(a.windows)[unit.inWindows(a, unit.place(a))];
  }
}

/// Their sum does not depend on its order.
inline __device__ void addIntegers(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, a.outer, a.inner, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    if (start < 0) continue;
    atomicAdd(as<unsigned>(a.x) + unit.inX(a, start + unit.offset),
              as<unsigned>(a.windows)[unit.inWindows(a, unit.place(a))]);
  }
}

// Anything else at many positions sorts each entry's places by their rows, and combines each row's in a tree.

constexpr unsigned kNoRow = ~0U;
inline __device__ unsigned rowOf(SortEntry<1> sorted) { return unsigned(sorted.words[0] >> 32); }
inline __device__ Long placesOf(const IndexingArguments& a) {
  return a.positions.leading * a.positions.perLane * a.window;
}

inline __device__ void sortTilesOfPlaces(const IndexingArguments& a) {
  const Long live = liveItems(a.positions);
  sortTiles(a.extent, placesOf(a), a.sorted, [&](Long entry, unsigned place) {
    Long position = place;
    const Long offset = peel(position, a.window);
    const Long start = position < live ? startOf(a, entry, position) : -1;
    return entryFor(start < 0 ? kNoRow : unsigned(start + offset), place);
  });
}

/// Of the places that go to one row.
struct alignas(8) Rank {
  unsigned before, count;
};

inline __device__ void rankPlaces(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    Long entry = item;
    const Long index = peel(entry, placesOf(a));
    const SortEntry<1>* own = as<SortEntry<1>>(a.sorted) + item;
    const unsigned row = rowOf(*own);
    // Most rows have few, so the search starts with short steps.
    const auto neighbours = [&](Long direction, Long most) {
      const auto has = [&](Long count) { return count <= most && rowOf(own[direction * count]) == row; };
      Long found = 0, step = 1;
      for (; has(found + step); step *= 2) found += step;
      while ((step /= 2) > 0) found += has(found + step) ? step : 0;
      return unsigned(found);
    };
    const unsigned before = neighbours(-1, index);
    as<Rank>(a.ranks)[item] = {before,
                               row == kNoRow ? 0 : before + 1 + neighbours(1, placesOf(a) - 1 - index)};
  }
}

/// One level of the trees. An item is a unit of a sorted place, and `partials` has room for each.
template <class Unit, Combination kCombination>
__device__ void combineGroups(const IndexingArguments& a) {
  const Long whole = a.span * IndexingArguments::kGroup;
  GYRE_FOR_EACH(item, a.extent) {
    WindowUnit unit(a, 0, 1, 1, 1);
    unit.entry = item;
    unit.column = peel(unit.entry, a.inner);
    const Long index = peel(unit.entry, placesOf(a));
    unit.line = peel(unit.entry, a.outer);
    const SortEntry<1>* sorted = as<SortEntry<1>>(a.sorted) + unit.entry * placesOf(a) + index;
    const Rank rank = as<Rank>(a.ranks)[unit.entry * placesOf(a) + index];
    if (rank.count <= (a.span == 1 ? 0 : a.span) || (rank.before & (whole - 1)) != 0) continue;

    Unit& target = as<Unit>(a.x)[unit.inX(a, rowOf(*sorted))];
    Unit* partials = as<Unit>(a.partials) + item;
    const auto valueAt = [&](Long later) {
      return a.span == 1 ? as<Unit>(a.windows)[unit.inWindows(a, sorted[later].place())]
                         : partials[later * a.inner];
    };
    Unit total = a.span == 1 && rank.before == 0 ? combined<kCombination>(target, valueAt(0)) : valueAt(0);
    const Long end = minimum<Long>(whole, rank.count - rank.before);
    for (Long later = a.span; later < end; later += a.span)
      total = combined<kCombination>(total, valueAt(later));
    (rank.count <= whole ? target : *partials) = total;
  }
}

}  // namespace gyre::core::cuda
