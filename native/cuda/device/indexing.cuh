// Gathers and scatters. A scatter gives the bits that applying its positions in order would, without
// atomic arithmetic. A position whose index is out of range is reported and left out.
#pragma once

namespace gyre::core::cuda {

/// The first row of a position's window, or -1.
inline __device__ Long startOf(const IndexingArguments& a, Long entry, Long position) {
  const Long positions = a.positions.leading * a.positions.perLane;
  const int index = as<int>(a.indices)[entryOf(a.indexMap, entry) * positions + position];
  const Long start = index < 0 ? index + a.length : index;
  if (start >= 0 && start + a.window <= a.length) return start;
  report(a.reporter, entry * positions + position, index);
  return -1;
}

/// One unit of one window. A launch covers live lanes only, so whichever axis they limit comes first.
struct WindowUnit {
  Long positions, column, offset, position, line, entry;

  __device__ WindowUnit(const IndexingArguments& a, Long item, Long outer, Long inner, Long window)
      : positions(a.positions.leading * a.positions.perLane),
        column(peel(item, inner)),
        offset(peel(item, window)) {
    position = a.positionsMajor ? item / outer : peel(item, positions);
    line = peel(item, outer);
    entry = a.positionsMajor ? 0 : item;
  }

  __device__ Long inX(const IndexingArguments& a, Long row) const {
    return ((entryOf(a.xMap, entry) * a.outer + line) * a.length + row) * a.inner + column;
  }
  /// `place` numbers the rows of all of a line's windows.
  __device__ Long inWindows(const IndexingArguments& a, Long place) const {
    return ((entryOf(a.windowMap, entry) * a.outer + line) * positions * a.window + place) * a.inner + column;
  }
  __device__ Long place(const IndexingArguments& a) const { return position * a.window + offset; }
};

/// For when there is nothing to move.
inline __device__ void checkIndices(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, 1, 1, 1);
    startOf(a, unit.entry, unit.position);
  }
}

template <class Unit>
__device__ void gather(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, a.outer, a.inner, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    if (start < 0) continue;
    as<Unit>(a.windows)[unit.inWindows(a, unit.place(a))] = as<Unit>(a.x)[unit.inX(a, start + unit.offset)];
  }
}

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

/// For many positions, each row that is written first gets a head: the last place that writes it or, where
/// they combine, the start of a list of all of them, in no set order.
enum HeadPass { kClearHeads, kFindLast, kLinkAll };

template <HeadPass kPass>
__device__ void markHeads(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, 1, 1, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    if (start < 0) continue;
    int* head = as<int>(a.heads) + unit.entry * a.length + start + unit.offset;
    if constexpr (kPass == kFindLast) {
      atomicMax(head, int(unit.place(a)));
    } else if constexpr (kPass == kLinkAll) {
      as<int>(a.links)[item] = atomicExch(head, int(unit.place(a)));
    } else {
      atomicExch(head, -1);
    }
  }
}

/// Joins two rising lists into one, and gives its first place. A list ends with -1.
inline __device__ int mergeLists(int* links, int one, int other) {
  int first;
  int* end = &first;
  while (one >= 0 && other >= 0) {
    const int least = minimum(one, other);
    other = maximum(one, other);
    *end = least;
    end = links + least;
    one = *end;
  }
  *end = maximum(one, other);
  return first;
}

/// Puts each row's list in order, and notes at its head's place where it now begins. A list that holds a
/// large share of all positions gets -1 instead: few rows can have one, and a look at every position is
/// quicker.
inline __device__ void sortLists(const IndexingArguments& a) {
  constexpr int kRanks = 24, kShare = 256, kShortList = 8;
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, 1, 1, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    const int head = int(unit.place(a));
    if (start < 0 || as<int>(a.heads)[unit.entry * a.length + start + unit.offset] != head) continue;
    int* links = as<int>(a.links) + unit.entry * unit.positions * a.window;
    const Long longest = liveItems(a.positions) / kShare + kShortList;
    // Each of these is empty, or a rising list of 2^rank places.
    int runs[kRanks + 1];
    int ranks = 0;
    int next = head;
    for (Long count = 0; next >= 0 && count < longest; ++count) {
      int run = next;
      next = links[run];
      links[run] = -1;
      int rank = 0;
      for (; rank < ranks && runs[rank] >= 0; runs[rank++] = -1) run = mergeLists(links, runs[rank], run);
      runs[rank] = run;
      ranks = maximum(ranks, rank + 1);
    }
    int first = -1;
    for (int rank = 0; rank < ranks && next < 0; ++rank) first = mergeLists(links, runs[rank], first);
    as<int>(a.firsts)[item] = first;
  }
}

template <Combination kCombination, class Unit>
__device__ Unit combineInOrder(const IndexingArguments& a, const WindowUnit& unit, Long row, Unit sum) {
  const Long lists = unit.entry * unit.positions * a.window;
  const int first = as<int>(a.firsts)[lists + unit.place(a)];
  for (int place = first; place >= 0; place = as<int>(a.links)[lists + place]) {
    sum = combined<kCombination>(sum, as<Unit>(a.windows)[unit.inWindows(a, place)]);
  }
  if (first >= 0) return sum;
  for (Long position = 0, live = liveItems(a.positions); position < live; ++position) {
    const Long start = startOf(a, unit.entry, position);
    if (start < 0 || row < start || row >= start + a.window) continue;
    sum = combined<kCombination>(sum,
                                 as<Unit>(a.windows)[unit.inWindows(a, position * a.window + row - start)]);
  }
  return sum;
}

template <class Unit, Combination kCombination>
__device__ void scatterByHeads(const IndexingArguments& a) {
  GYRE_FOR_EACH(item, a.extent) {
    const WindowUnit unit(a, item, a.outer, a.inner, a.window);
    const Long start = startOf(a, unit.entry, unit.position);
    const Long row = start + unit.offset;
    if (start < 0 || as<int>(a.heads)[unit.entry * a.length + row] != unit.place(a)) continue;
    Unit& target = as<Unit>(a.x)[unit.inX(a, row)];
    if constexpr (kCombination != kReplace) {
      target = combineInOrder<kCombination>(a, unit, row, target);
    } else {
      target = as<Unit>(a.windows)[unit.inWindows(a, unit.place(a))];
    }
  }
}

}  // namespace gyre::core::cuda
