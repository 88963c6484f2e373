#pragma once

#include <type_traits>

#include "work/work.hpp"

namespace gyre::core {

template <class W, class... Kinds>
inline constexpr bool kIsOneOf = (std::is_same_v<W, Kinds> || ...);

/// The kinds that the GPU has steps of its own for. It runs any other on the host. The list is here because
/// the device `auto` weighs a plan before it opens a GPU.
template <class W>
inline constexpr bool kHasGpuStep =
    kIsOneOf<W, Kernel, fft::Problem, CopyWork, IotaWork, GatherWork, ScatterWork, MatmulWork, SolveWork,
             LuWork, CholeskyWork, CumsumWork, CumprodWork, ArgExtremeWork, SortWork, ArgsortWork,
             OverlapAddWork, CheckWork, NewTapesWork, AddToTapeWork, ReadTapeWork, PartitionWork,
             CorrelationWork, FilterWork, FilterAdjointWork, RankFilterWork, ResizeWork>;

inline bool hasGpuStep(const Work& work) {
  const auto* check = std::get_if<CheckWork>(&work);
  // The tensors would be gone by the time that the host heard of the failure.
  if (check != nullptr && check->showsTensors) return false;
  return std::visit([]<class W>(const W& /*work*/) { return kHasGpuStep<W>; }, work);
}

}  // namespace gyre::core
