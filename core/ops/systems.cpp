#include "ops/table.hpp"

namespace gyre::core {

void addSystemOps(OpTable& /*table*/) {}

}  // namespace gyre::core
