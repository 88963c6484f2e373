// Copies the sources of a tile into its buffer.
#include <algorithm>
#include <cstring>

#include "cpu/correlation/tiling.hpp"

namespace gyre::core::cpu::correlation {
namespace {

/// How many of `count` places, `step` apart from `start`, lie before `end`.
int64_t placesBefore(int64_t end, int64_t start, int64_t step, int64_t count) {
  if (start >= end) return 0;
  return start + (count - 1) * step < end ? count : (end - start + step - 1) / step;
}

}  // namespace

template <class T>
void copyRuns(const T* from, ptrdiff_t fromStride, T* to, ptrdiff_t toStride, ptrdiff_t count,
              ptrdiff_t inner) {
  if (fromStride == inner && toStride == inner) {
    std::memcpy(to, from, static_cast<size_t>(count * inner) * sizeof(T));
    return;
  }
  for (ptrdiff_t entry = 0; entry < inner; ++entry) {
#pragma GCC unroll 4
    for (ptrdiff_t run = 0; run < count; ++run) to[run * toStride + entry] = from[run * fromStride + entry];
  }
}

/// A null `source` stands for zeros.
template <class T>
void Tiling::gatherAxis(const Tile& tile, size_t index, const T* source, T* buffer) const {
  const TileAxis& axis = axes[index];
  const bool isLast = index + 1 == axes.size();
  const int64_t count = tile.count[index] + axis.halo;
  for (const int64_t residue : axis.residues) {
    const int64_t start = tile.origin[index] * axis.step + axis.first + residue;
    const auto copyOneByOne = [&](int64_t begin, int64_t end) {
      if (isLast && begin < end && (source == nullptr || boundary_ == Boundary::constant)) {
        std::fill(buffer + begin * inner, buffer + end * inner, T{0});
        return;
      }
      for (int64_t place = begin; place < end; ++place) {
        const int64_t found = sourceIndex(boundary_, start + place * axis.step, axis.sources);
        const T* from = source == nullptr || found < 0 ? nullptr : source + found * axis.sourceStride;
        if (isLast) {
          for (ptrdiff_t entry = 0; entry < inner; ++entry) buffer[place * inner + entry] = from[entry];
        } else {
          gatherAxis(tile, index + 1, from, buffer + place * axis.pitch);
        }
      }
    };
    const int64_t begin = isLast && source != nullptr ? placesBefore(0, start, axis.step, count) : count;
    const int64_t end = std::max(begin, placesBefore(axis.sources, start, axis.step, count));
    copyOneByOne(0, begin);
    if (begin < end) {
      copyRuns(source + (start + begin * axis.step) * axis.sourceStride,
               end - begin == 1 ? inner : static_cast<ptrdiff_t>(axis.step) * axis.sourceStride,
               buffer + begin * inner, inner, static_cast<ptrdiff_t>(end - begin), inner);
    }
    copyOneByOne(end, count);
    buffer += axis.residuePitch;
  }
}

template <class T>
void Tiling::gather(const Tile& tile, const T* source, T* buffer) const {
  for (ptrdiff_t channel = 0; channel < sourceChannels; ++channel)
    gatherAxis(tile, 0, source + tile.source + channel * sourceChannelStride,
               buffer + channel * channelPitch_);
}

template void copyRuns(const float*, ptrdiff_t, float*, ptrdiff_t, ptrdiff_t, ptrdiff_t);
template void copyRuns(const double*, ptrdiff_t, double*, ptrdiff_t, ptrdiff_t, ptrdiff_t);
template void Tiling::gather(const Tile&, const float*, float*) const;
template void Tiling::gather(const Tile&, const double*, double*) const;

}  // namespace gyre::core::cpu::correlation
