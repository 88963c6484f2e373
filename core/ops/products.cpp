#include "ops/table.hpp"

namespace gyre::core {

void addProductOps(OpTable& /*table*/) {}

}  // namespace gyre::core
