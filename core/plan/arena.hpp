#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace gyre::core {

/// Gives each arena slot an offset, so that slots share bytes only if they are never needed at the same time.
/// `lasting` slots are needed for the whole run.
void layOutArena(Plan& plan, const std::vector<bool>& lasting);

}  // namespace gyre::core
