#include "ops/family.hpp"

namespace gyre::core {

void addImageOps(OpTable& /*table*/) {}

}  // namespace gyre::core
