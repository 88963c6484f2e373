#pragma once

#include <cstdint>

namespace gyre {

/// How often this process has called the plain `operator new`, which is replaced so as to count.
uint64_t allocationCount();

}  // namespace gyre
