#include "ops/table.hpp"

namespace gyre::core {

void addStatisticsOps(OpTable& /*table*/) {}

}  // namespace gyre::core
