// A network of minima and maxima that selects the medians of a block of neighbouring windows.
//
// Each wire holds one value for each window of the block, so a wire that is read some entries further on
// gives the value of a neighbour. A window is cut into slices along one axis. The slices are sorted once for
// all the windows that hold them, and so are pairs of slices, and so on: 5 × 5 takes about 55 exchanges a
// window.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gyre::core::cpu {

struct MedianNetwork {
  struct Wire {
    /// In entries: from the corner of the block's first window, or else from the start of the wires' memory.
    uint32_t offset;
    bool isInput;
  };
  /// Gives the minima and maxima of two wires. Either may overwrite an operand, so it must go forwards.
  struct Exchange {
    Wire a, b;
    uint32_t low, high;  ///< offsets, or `kUnused`
    /// How many entries past the block's own are read later.
    uint32_t extra;
  };
  static constexpr uint32_t kUnused = UINT32_MAX;

  MedianNetwork() = default;
  /// A window is `slices` copies of the offsets `slice`, `stride` apart, and has more than one entry. An
  /// exchange may round its length up to a multiple of `granule`, as `block` is.
  MedianNetwork(const std::vector<uint32_t>& slice, uint32_t slices, uint32_t stride, uint32_t block,
                uint32_t granule);

  std::vector<Exchange> exchanges;
  /// The offset of the medians, and the size of the wires' memory.
  uint32_t result = 0, entries = 0;
  /// Minima and maxima for each window.
  double operations = 0;
};

}  // namespace gyre::core::cpu
