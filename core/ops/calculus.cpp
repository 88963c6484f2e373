#include "ops/table.hpp"

namespace gyre::core {

void addCalculusOps(OpTable& /*table*/) {}

}  // namespace gyre::core
