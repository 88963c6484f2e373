#include "ops/table.hpp"

namespace gyre::core {

void addSpectralOps(OpTable& /*table*/) {}

}  // namespace gyre::core
