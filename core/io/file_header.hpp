// The outer checks on a .gyre file.
#pragma once

#include "gyre_generated.h"
#include "io/bytes.hpp"

namespace gyre::core {

inline constexpr int64_t kOpenSizeInFile = -1;

/// Checks the identifier, the version, the checksum and every offset. `bytes` is aligned to 8.
const schema::File& verifiedFile(Bytes bytes);

}  // namespace gyre::core
