#pragma once

#include "cuda/api.hpp"

namespace gyre::core::cuda::stand_in {

/// The iteration fails to converge on the matrix that comes after so many more. Never, if it is negative.
inline int64_t matricesBeforeDivergence = -1;
/// Otherwise those of a general matrix have the CPU's order. The conformance table expects that, though
/// cuSOLVER does not promise it.
inline bool reversesEigenvalues = false;

void addDecompositions(Cublas& table);
void addDecompositions(Cusolver& table);

}  // namespace gyre::core::cuda::stand_in
