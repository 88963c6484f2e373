#pragma once

#include <type_traits>

#include "work/batch_map.hpp"
#include "work/work.hpp"

namespace gyre::core {

template <class W, class... Kinds>
inline constexpr bool kIsOneOf = (std::is_same_v<W, Kinds> || ...);

/// The kinds that the GPU has steps of its own for. It runs any other on the host. The list is here because
/// the device `auto` weighs a plan before it opens a GPU.
template <class W>
inline constexpr bool kHasGpuStep =
    kIsOneOf<W, Kernel, fft::Problem, CopyWork, IotaWork, GatherWork, ScatterWork, MatmulWork, SolveWork,
             LuWork, CholeskyWork, DeterminantWork, TridiagonalWork, DecompositionWork, CumsumWork,
             CumprodWork, ArgExtremeWork, SortWork, ArgsortWork, OverlapAddWork, CheckWork, NewTapesWork,
             AddToTapeWork, ReadTapeWork, PartitionWork, CorrelationWork, FilterWork, FilterAdjointWork,
             RankFilterWork, ResizeWork>;

/// One thread finds all the cofactors of a matrix.
inline constexpr int64_t kLargestGpuCofactors = 16;

/// Whether a GPU would do this in so long a sequence that the host is quicker, copies and all. The sizes are
/// guesses.
inline bool isTooSerialForGpu(const Work& work) {
  if (const auto* determinant = std::get_if<DeterminantWork>(&work))
    return determinant->cofactors && determinant->size > kLargestGpuCofactors;
  if (const auto* systems = std::get_if<TridiagonalWork>(&work))
    return systems->size > 4096 && BatchMap(systems->batch).size() * systems->columns < 32;
  // cuSOLVER has no batched form of it.
  const auto* matrices = std::get_if<DecompositionWork>(&work);
  return matrices != nullptr && matrices->kind == Decomposition::eig && matrices->rows <= 32 &&
         BatchMap(matrices->batch).size() > 64;
}

inline bool hasGpuStep(const Work& work) {
  if (isTooSerialForGpu(work)) return false;
  const auto* check = std::get_if<CheckWork>(&work);
  // The tensors would be gone by the time that the host heard of the failure.
  if (check != nullptr && check->showsTensors) return false;
  return std::visit([]<class W>(const W& /*work*/) { return kHasGpuStep<W>; }, work);
}

}  // namespace gyre::core
