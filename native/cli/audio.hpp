// Sound files, through libsndfile.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/wav.hpp"

namespace gyre::cli {

/// Nothing if the bytes are in no audio format that libsndfile knows. `extension` is that of the file's name,
/// for formats that have hardly any signature. It may change `bytes`, as `settleWavHeader` does.
std::optional<core::Audio> readAudio(std::span<std::byte> bytes, const std::string& extension,
                                     bool doublePrecision);

bool isAudioOutput(const std::string& extension);
std::string writeAudio(const core::TensorView& samples, int rate, const std::string& extension);

}  // namespace gyre::cli
