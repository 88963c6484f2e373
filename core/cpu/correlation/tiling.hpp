// How a correlation is cut into tiles, in each of which it is a flat list of taps.
//
// The *source* is what the weights slide over, and the *target* what they make of it; the adjoint by the
// input exchanges the two arrays. Along an axis, the targets `m * phases + r` of one *phase* `r` all use the
// same weights, on sources that lie `step` apart. So a tile's sources are copied into a buffer, with their
// boundary, and with each *residue* modulo `step` in a plane of its own. Every stride is then 1:
//
//     target[place] = sum over the phase's taps of weights[tap.weight] * buffer[place + tap.offset]
//
// for a `place` that runs over the tile with the buffer's pitches. No zero is stuffed in, and no window
// stored.
#pragma once

#include <array>
#include <vector>

#include "base/function_ref.hpp"
#include "work/correlation.hpp"

namespace gyre::core::cpu::correlation {

/// Taps are applied to at most this many neighbours at once, which may lie past the end of a tile.
inline constexpr ptrdiff_t kLongestBlock = 64;
/// So many channels of the target share each load of the source.
inline constexpr ptrdiff_t kChannelsAtOnce = 4;

/// An axis of one of the arrays, or several that are merged, which tiles divide.
struct TileAxis {
  int64_t sources = 1, targets = 1;
  ptrdiff_t sourceStride = 0, targetStride = 0;
  bool isPassive = true;  ///< nothing slides along it
  int64_t phases = 1, step = 1;
  int64_t first = 0;  ///< the source at the start of the buffer of the first tile
  std::vector<int64_t> residues{0};
  int64_t halo = 0;  ///< how many more entries a plane has than the tile
  int64_t tile = 1, tiles = 1;
  ptrdiff_t pitch = 1, residuePitch = 0;  ///< in the buffer
};

/// A batch axis along which the weights change.
struct EntryAxis {
  int64_t size;
  ptrdiff_t sourceStride, weightStride, targetStride;
};

struct Tile {
  /// Where its entry of the batch lies.
  ptrdiff_t source = 0, weights = 0, target = 0;
  /// In values of `m`.
  std::array<int64_t, kMaxRank> origin{}, count{};
};

/// Neighbours along the last axis of a tile, in one phase.
struct Row {
  ptrdiff_t place, target, count;
};

class Tiling {
 public:
  explicit Tiling(const CorrelationWork& work);

  /// What a call with this lane count covers: entries of the batch, and targets along the first tile axis.
  struct Extent {
    int64_t entries, firstTargets, tilesPerEntry;
  };
  Extent extentFor(int64_t leading) const;
  Tile tileAt(const Extent& extent, int64_t entry, int64_t index) const;
  void forEachRow(const Tile& tile, size_t phase, FunctionRef<void(const Row&)> visit) const;

  /// Fills the buffer for a tile.
  template <class T>
  void gather(const Tile& tile, const T* source, T* buffer) const;

  size_t phases() const { return firstTaps.size() - 1; }
  /// From one entry of a row to the next, in the target.
  ptrdiff_t rowStride() const {
    return axes.back().targetStride * static_cast<ptrdiff_t>(axes.back().phases);
  }
  /// Rough nanoseconds.
  int64_t tileCost() const;

  std::vector<TileAxis> axes;
  /// A last axis that is passive and short. It is never cut: each entry of a row is this many numbers.
  ptrdiff_t inner = 1;
  ptrdiff_t sourceChannels, targetChannels;
  ptrdiff_t sourceChannelStride, targetChannelStride;
  /// From the weights of one target channel to those of the next, and of one entry of the batch.
  ptrdiff_t weightChannelStride, weightsPerEntry;
  /// In numbers, with room for a last block: the buffer, and the places of one channel of the target.
  int64_t bufferSize = 0, placesSize = 0;
  /// The taps of all phases, for every source channel, and where those of each phase begin.
  std::vector<int32_t> tapOffsets, tapWeights;
  std::vector<size_t> firstTaps;

 private:
  struct AxisTap;
  using PhaseTaps = std::vector<std::vector<AxisTap>>;

  static PhaseTaps slideAlong(const Sliding& sliding, ptrdiff_t weightStride, TileAxis& axis);
  void chooseTiles(int64_t numberBytes);
  void listTaps(const std::vector<PhaseTaps>& tapsOfAxes, ptrdiff_t sourceWeightStride);

  template <class T>
  void gatherAxis(const Tile& tile, size_t axis, const T* source, T* buffer) const;

  std::vector<EntryAxis> entryAxes_;
  Boundary boundary_;
  ptrdiff_t channelPitch_ = 0;
  /// The size of the leading axis, if a lane count limits it, and whether it is an entry axis.
  int64_t lanes_ = 1;
  bool lanesAreEntries_ = false;
};

/// Copies `count` runs of `inner` numbers.
template <class T>
void copyRuns(const T* from, ptrdiff_t fromStride, T* to, ptrdiff_t toStride, ptrdiff_t count,
              ptrdiff_t inner);

}  // namespace gyre::core::cpu::correlation
