#include "cpu/step.hpp"

namespace gyre::core::cpu {

StepPtr makeStep(const DecompositionWork& /*work*/) { failInternally("no op makes a decomposition"); }

}  // namespace gyre::core::cpu
