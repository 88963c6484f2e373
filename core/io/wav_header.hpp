// What a WAV file's header means, where its writer has left that unclear.
#pragma once

#include "io/bytes.hpp"

namespace gyre::core {

inline constexpr uint64_t kWavIntegers = 1, kWavFloats = 3, kWavALaw = 6, kWavMuLaw = 7;

/// Changes a WAV file in the few cases that a plain reader would misread: a size of zero that was written to
/// a pipe, and samples that are narrower than their containers. A file that has lost its end is an error.
/// Other formats are left alone.
void settleWavHeader(std::span<std::byte> file);

struct WavLayout {
  uint64_t encoding, channels, rate, sampleBytes;
  bool isBigEndian;
  Bytes samples;
};

/// Settles the header and reads it. A `file` error if this is no WAV file, or lacks its format or its
/// samples.
WavLayout wavLayoutOf(std::span<std::byte> file);

}  // namespace gyre::core
