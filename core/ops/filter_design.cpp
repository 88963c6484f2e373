#include "ops/family.hpp"

namespace gyre::core {

void addFilterDesignOps(OpTable& /*table*/) {}

}  // namespace gyre::core
