#pragma once

#include "plan/plan.hpp"

namespace gyre::core {

/// Gives each arena slot an offset, so that slots share bytes only if they are never needed at the same time.
void layOutArena(Plan& plan);

}  // namespace gyre::core
