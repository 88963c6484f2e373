#include "ops/table.hpp"

namespace gyre::core {

void addSpecialOps(OpTable& /*table*/) {}

}  // namespace gyre::core
