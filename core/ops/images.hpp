// The families that `addImageOps` adds, each in the file of its name.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

void addMapCoordinatesOps(OpTable& table);
void addRankFilterOps(OpTable& table);

}  // namespace gyre::core
