// What a step can ask of a device. Operands are packed unless a kernel's strides say otherwise.
// A step with a lane count does only that many entries of the axis that its comment calls leading.
//
// To add a kind, write its record in one of the headers below, list it in `Work`, and define its `makeStep`
// in core/cpu. A GPU runs that step on the host until it has one of its own, which needs every output to be
// packed and to have the leading axis, unless it is written in place.
#pragma once

#include <variant>

#include "fft/problem.hpp"
#include "kernels/kernel.hpp"
#include "work/correlation.hpp"
#include "work/decompositions.hpp"
#include "work/effects.hpp"
#include "work/filters.hpp"
#include "work/images.hpp"
#include "work/linear_algebra.hpp"
#include "work/lines.hpp"
#include "work/moves.hpp"
#include "work/routine_work.hpp"
#include "work/tapes.hpp"

namespace gyre::core {

/// Each is a WorkKind, but for Kernel and fft::Problem. Those two belong to lower layers, so work.cpp speaks
/// for them. Their leading axis is axis 0 of their shape.
using Work =
    std::variant<Kernel, fft::Problem, CopyWork, IotaWork, GatherWork, ScatterWork, MatmulWork, SolveWork,
                 LuWork, DeterminantWork, TridiagonalWork, CholeskyWork, DecompositionWork, CumsumWork,
                 CumprodWork, ArgExtremeWork, ArgsortWork, SortWork, OverlapAddWork, CheckWork, PrintWork,
                 NewTapesWork, AddToTapeWork, ReadTapeWork, PartitionWork, CorrelationWork, FilterWork,
                 FilterAdjointWork, RankFilterWork, ResizeWork, RoutineWork>;

std::optional<int64_t> leadingSizeOf(const Work& work);
double elementCostOf(const Work& work);
std::string descriptionOf(const Work& work);

/// Whether it holds a loop, and so may stop short when its budget is spent.
bool canPause(const Work& work);

/// How many entries a step does if it has no lane count. Work with no leading axis is one entry.
inline int64_t laneCapacityOf(const Work& work) { return leadingSizeOf(work).value_or(1); }

}  // namespace gyre::core
