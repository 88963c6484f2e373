#pragma once

#include <cstddef>
#include <span>

namespace gyre::cli {

/// libsndfile guesses where a WAV header is unusual. This settles it first: a file that was written to a pipe
/// gets its true sizes, samples narrower than their containers are read at the containers' width, and a file
/// that has lost its end is an error. Other formats are left alone.
void settleWavHeader(std::span<std::byte> file);

}  // namespace gyre::cli
