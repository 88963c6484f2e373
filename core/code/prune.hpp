#pragma once

#include "code/routine.hpp"

namespace gyre::core::code {

/// The statements of `draft` that `order` lists, in that order, without those that no effect rests on.
Routine pruned(Routine draft, const std::vector<Id>& order);

}  // namespace gyre::core::code
