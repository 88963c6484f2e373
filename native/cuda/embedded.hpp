// Text that the build puts into the library.
#pragma once

#include <string_view>

namespace gyre::core::cuda {

/// The files of device/, which every kernel may use.
std::string_view prelude();

/// The toolkit that this was built with. Libraries are looked for there when the loader does not find them.
const char* toolkitFolder();

}  // namespace gyre::core::cuda
