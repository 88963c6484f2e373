#include "ops/family.hpp"

namespace gyre::core {

void addRateOps(OpTable& /*table*/) {}

}  // namespace gyre::core
