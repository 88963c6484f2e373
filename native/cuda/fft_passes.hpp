// Any transform, as a list of things that cuFFT and two small kernels can do. Nothing here touches a GPU.
#pragma once

#include <variant>
#include <vector>

#include "cuda/fft_plans.hpp"
#include "fft/problem.hpp"

namespace gyre::core::cuda {

/// `spectrum` and `exchanged` are scratch; the two `staged` areas stand in for operands.
enum class Area : uint8_t { input, output, spectrum, exchanged, stagedInput, stagedOutput };
inline constexpr size_t kAreas = 6;

struct LibraryPass {
  FftLayout layout;
  int direction = CUFFT_FORWARD;
  /// It is repeated this often, on arrays that are this many bytes apart.
  int64_t repeats = 1, repeatBytes = 0;
};

/// [batch, rows, columns] to [batch, columns, rows].
struct TransposePass {
  int64_t batch, rows, columns;
  bool complex;
};

/// In place, what a ConvertArguments with `bins` does to those bins.
struct RealBinsPass {
  ConvertArguments arguments;
};

struct FftPass {
  Area from, to;
  std::variant<LibraryPass, TransposePass, ConvertArguments, RealBinsPass> action;
};

struct FftPasses {
  std::vector<FftPass> passes;
  /// How much of each area is written.
  std::array<int64_t, kAreas> bytes{};
};

/// Whether cuFFT may be given the operand itself. If not, a kernel copies it.
struct FftOperands {
  bool directInput = true, directOutput = true;
  bool mayDestroyInput = false;
};

FftPasses planPasses(const fft::Problem& problem, FftOperands operands);

}  // namespace gyre::core::cuda
