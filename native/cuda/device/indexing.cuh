// Gathers, and what scatters share with them. A position whose index is out of range is reported and left
// out.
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

}  // namespace gyre::core::cuda
