// CUDA C to a loadable image, by NVRTC, with a cache on disk.
#pragma once

#include <string>
#include <vector>

#include "cache/disk_cache.hpp"
#include "cuda/api.hpp"

namespace gyre::core::cuda {

class Compiler {
 public:
  /// `capability` is such as 90. A `device` error if NVRTC can make nothing for it.
  Compiler(const Nvrtc& nvrtc, int capability, DiskCache cache,
           const std::vector<std::string>& moreOptions = {});

  /// A cubin or, for a GPU that is newer than NVRTC, PTX.
  std::string compile(const std::string& source) const;

 private:
  std::string run(const std::string& source) const;

  const Nvrtc& nvrtc_;
  DiskCache cache_;
  bool native_;
  std::vector<std::string> options_;
  std::string configuration_;  ///< all that an image depends on but its source
};

}  // namespace gyre::core::cuda
