#include "ops/table.hpp"

namespace gyre::core {

void addRearrangingOps(OpTable& /*table*/) {}

}  // namespace gyre::core
