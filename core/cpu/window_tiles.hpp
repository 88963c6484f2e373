// Cuts the result of a rank filter into tiles. A tile is computed from its box: a packed copy of all that its
// windows reach, boundary included. There a window is a fixed set of offsets from its first corner, in any
// number of axes, and its result takes the place of that corner.
#pragma once

#include <array>
#include <vector>

#include "base/function_ref.hpp"
#include "work/images.hpp"

namespace gyre::core::cpu {

struct TiledAxis : WindowAxis {
  int64_t extent = 1;  ///< of a tile
  int64_t boxStride = 1, arrayStride = 1;

  int64_t boxExtent() const { return extent + size - 1; }
  int64_t tiles() const { return (length + extent - 1) / extent; }
};

/// The axes of the work, after one for `outer`.
inline constexpr size_t kMostTiledAxes = kMaxRank + 1;

struct WindowTile {
  std::array<int64_t, kMostTiledAxes> start, count;
  /// How many entries of the box are used, and how many of those lie up to the last window's corner.
  size_t volume, corners;
};

class WindowTiles {
 public:
  /// Tiles whose boxes overlap least, among those of at most `mostVolume` entries. Starting to copy a row
  /// costs as much as filtering `rowCost` entries.
  WindowTiles(const RankFilterWork& work, int64_t mostVolume, double rowCost);

  const std::vector<TiledAxis>& axes() const { return axes_; }
  int64_t boxVolume() const;
  int64_t tileVolume() const;
  /// For the first `outer` entries of that axis.
  int64_t count(int64_t outer) const;
  WindowTile at(int64_t index, int64_t outer) const;

  /// The window's offsets in a box in ascending order, as if its size along the axis `flattened` were 1.
  std::vector<uint32_t> offsets(size_t flattened) const;

  // `Word` is int32_t or int64_t, and as wide as the array's entries.

  template <class Word>
  void load(const WindowTile& tile, const std::byte* array, Word fill, Word* box) const;
  /// The place that each entry of the box has within its part of `outer`, or -1 for the fill.
  template <class Word>
  void loadPlaces(const WindowTile& tile, Word* box) const;
  void store(const WindowTile& tile, const std::byte* box, size_t entryBytes, std::byte* array) const;

 private:
  /// `count` groups of `channels_` entries. They are packed in the box, and `step` apart in the array.
  struct Run {
    int64_t inBox, inArray, step, count;
  };
  using RunVisitor = FunctionRef<void(const Run&)>;

  void chooseExtents(int64_t mostVolume, double rowCost);
  bool hasChannels() const;
  /// Covers the tile, or its box. A negative `inArray` stands for the fill.
  void visitRuns(const WindowTile& tile, bool wholeBox, size_t axis, int64_t inBox, int64_t inArray,
                 RunVisitor visit) const;

  std::vector<TiledAxis> axes_;
  Boundary boundary_;
  /// Runs go along this axis. If it is not the last, the last is unfiltered and whole, and gives the
  /// channels.
  size_t rowAxis_ = 0;
  int64_t channels_ = 1;
};

}  // namespace gyre::core::cpu
