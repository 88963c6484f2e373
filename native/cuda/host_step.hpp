// The default for Work that the GPU has no step for. It knows nothing of any kind.
#pragma once

#include "cpu/standalone_step.hpp"
#include "cuda/step.hpp"

namespace gyre::core::cuda {

/// Copies the task's inputs to the host, runs `step` there, and copies the live lanes of its outputs back.
StepPtr makeHostStep(const Task& task, cpu::StandaloneStep step);

}  // namespace gyre::core::cuda
