// CUDA C to a loadable image, by NVRTC, with a cache on disk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "cuda/api.hpp"

namespace gyre::core::cuda {

/// GYRE_CUDA_CACHE if it is set, else `gyre/kernels` in the user's cache folder. Empty if there is none.
std::filesystem::path defaultCacheFolder();

/// Sixteen hexadecimal digits that depend on all of `bytes`.
std::string digestOf(std::string_view bytes);

class Compiler {
 public:
  static constexpr uint64_t kCacheBytes = 256 << 20;

  /// `capability` is such as 90. A `device` error if NVRTC can make nothing for it. An empty folder turns the
  /// cache off, and one that cannot be written costs only time.
  Compiler(const Nvrtc& nvrtc, int capability, std::filesystem::path cacheFolder,
           uint64_t cacheBytes = kCacheBytes);

  /// A cubin or, for a GPU that is newer than NVRTC, PTX.
  std::string compile(const std::string& source) const;

 private:
  std::string run(const std::string& source) const;
  void store(const std::filesystem::path& path, const std::string& contents) const;

  const Nvrtc& nvrtc_;
  std::filesystem::path folder_;
  uint64_t cacheBytes_;
  bool native_;
  std::string architecture_;
  std::string configuration_;  ///< all that an image depends on but its source
};

}  // namespace gyre::core::cuda
