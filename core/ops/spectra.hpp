#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// A view of the last axis as [frames, size], `hop` apart.
Term frame(Term x, Size size, Size hop);

void addSpectrumOps(OpTable& table);
void addMelOps(OpTable& table);

}  // namespace gyre::core
