// What other families need to know of reading and writing at run-time indices.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The operands of a gather are x and the indices. A scatter also takes the windows, and the same settings.
extern const Primitive kGather, kScatterSet, kScatterAdd;

}  // namespace gyre::core
