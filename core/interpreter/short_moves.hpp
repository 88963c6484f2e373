// In wasm, memmove and memset call out of the compiled code, which takes longer than a small step's own work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace gyre::core {

/// For `kPieces` to twice as many pieces. All are read before any is written.
template <class Piece, size_t kPieces = 1>
[[gnu::always_inline]] inline void moveBothEnds(std::byte* target, const std::byte* source, size_t bytes) {
  const size_t last = bytes - kPieces * sizeof(Piece);
  Piece front[kPieces], back[kPieces];
  for (size_t index = 0; index < kPieces; ++index) {
    std::memcpy(&front[index], source + index * sizeof(Piece), sizeof(Piece));
    std::memcpy(&back[index], source + last + index * sizeof(Piece), sizeof(Piece));
  }
  for (size_t index = 0; index < kPieces; ++index) {
    std::memcpy(target + index * sizeof(Piece), &front[index], sizeof(Piece));
    std::memcpy(target + last + index * sizeof(Piece), &back[index], sizeof(Piece));
  }
}

using SixteenBytes [[gnu::vector_size(16)]] = unsigned char;

/// memmove.
inline void moveBytes(std::byte* target, const std::byte* source, size_t bytes) {
  if (bytes > 128 || bytes < 4) {
    std::memmove(target, source, bytes);
  } else if (bytes < 8) {
    moveBothEnds<uint32_t>(target, source, bytes);
  } else if (bytes <= 16) {
    moveBothEnds<uint64_t>(target, source, bytes);
  } else if (bytes <= 32) {
    moveBothEnds<SixteenBytes>(target, source, bytes);
  } else if (bytes <= 64) {
    moveBothEnds<SixteenBytes, 2>(target, source, bytes);
  } else {
    moveBothEnds<SixteenBytes, 4>(target, source, bytes);
  }
}

/// Zeroes 16 elements of 1, 4, 8 or 16 bytes.
inline void zeroGranule(std::byte* target, size_t elementBytes) {
  const auto zero = [target](size_t begin, size_t end) {
    constexpr SixteenBytes kZeros{};
#pragma GCC unroll 8
    for (size_t index = begin; index < end; ++index) std::memcpy(target + 16 * index, &kZeros, 16);
  };
  zero(0, 1);
  if (elementBytes > 1) zero(1, 4);
  if (elementBytes > 4) zero(4, 8);
  if (elementBytes > 8) zero(8, 16);
}

}  // namespace gyre::core
