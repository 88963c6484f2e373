#pragma once

#include "plan/plan.hpp"

namespace gyre::core {

/// Makes the units of a plan whose arena is laid out. Each compiled loop becomes a *nest*: one routine that
/// holds its inner loops, its branches and its small routines, and calls the host for its other steps. Any
/// routine that is left is a unit by itself.
void link(Plan& plan);

}  // namespace gyre::core
