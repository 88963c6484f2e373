// WAV files, for targets that have no library of audio formats.
#pragma once

#include "base/tensor.hpp"
#include "io/bytes.hpp"

namespace gyre::core {

inline constexpr int64_t kMostChannels = 1024;

struct Audio {
  Tensor samples;  ///< [channels, n], with full scale at ±1
  int rate;
};

/// Refuses a type that is not real and [samples] or [channels, samples].
void checkAudioType(const Type& type);

/// Reads integers of up to 64 bits, floats, A-law and µ-law, from RIFF, RIFX or RF64, as the float type
/// `dtype`. Faults are `file` or `limit` errors. It may change `file`.
Audio readWav(std::span<std::byte> file, DType dtype);

/// Writes floats of 32 bits, or if `integerBits` is 16 or 24, integers that are rounded and saturated.
Buffer writeWav(const TensorView& samples, uint32_t rate, size_t integerBits = 0);

}  // namespace gyre::core
