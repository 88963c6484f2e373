#include "ops/family.hpp"

namespace gyre::core {

void addFilterOps(OpTable& /*table*/) {}

}  // namespace gyre::core
