#include "ops/table.hpp"

namespace gyre::core {

void addBitOps(OpTable& /*table*/) {}

}  // namespace gyre::core
