#pragma once

#include <cstdint>
#include <vector>

namespace gyre::core {

/// Where elements lie in a buffer, counted in elements.
struct Layout {
  std::vector<int64_t> strides;
  int64_t offset = 0;
};

}  // namespace gyre::core
