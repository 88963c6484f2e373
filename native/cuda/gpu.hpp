// One GPU with one stream: its memory, copies and launches, with every status checked.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "cuda/api.hpp"
#include "cuda/device/arguments.cuh"

namespace gyre::core::cuda {

/// Memory is pinned by whole pages, which are no larger than this.
inline constexpr size_t kPageBytes = 64 << 10;

struct GpuDescription {
  std::string name;
  int capability = 0;  ///< such as 90
  uint64_t bytes = 0;
};

/// A `device` error unless the driver works, is new enough and has a GPU.
std::vector<GpuDescription> describeGpus(const Driver& driver);

/// Everything but construction and destruction needs a `Gpu::Turn`.
class Gpu {
 public:
  /// Keeps other threads out, and makes the GPU's context this thread's for as long as it lasts. All Gpu
  /// objects share one lock, as they share the memory of one GPU and free each other's.
  class Turn {
   public:
    explicit Turn(Gpu& gpu);
    /// For destructors. If the context is lost, so is all that they would release.
    Turn(Gpu& gpu, std::nothrow_t);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    Gpu& gpu_;
    std::lock_guard<std::recursive_mutex> lock_;
    CUresult status_;
  };

  explicit Gpu(const Api& api);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const Api& api() const { return api_; }
  const Driver& driver() const { return driver_; }
  CUcontext context() const { return context_; }
  CUstream stream() const { return stream_; }
  void check(CUresult status, const char* call) const { cuda::check(driver_, status, call); }

  /// The host's bytes have been taken when it returns.
  void upload(Pointer to, const void* from, size_t bytes);
  /// The host's bytes are there after a `synchronise` in the same turn.
  void download(void* to, Pointer from, size_t bytes);
  /// For pinned memory, which is read or written at any time until the next `synchronise`.
  void uploadPinned(Pointer to, const void* from, size_t bytes) const;
  void downloadPinned(void* to, Pointer from, size_t bytes) const;
  void copy(Pointer to, Pointer from, size_t bytes) const;
  void fill(Pointer to, uint32_t word, size_t words) const;
  /// Each of the `grids` has that many blocks, and knows itself by `blockIdx.y`.
  void launch(CUfunction function, int64_t blocks, const void* arguments, int64_t grids = 1) const;
  void synchronise();
  /// For after a library has failed, as its status does not tell whether the device is lost.
  void checkNotLost() const;

  /// If `make` ends in a `memory` error, it is tried again once all that is kept only for speed has been
  /// freed.
  void withRoom(FunctionRef<void()> make);
  /// Frees what this GPU's users keep.
  std::function<void()> releaseCaches;

 private:
  /// Room in pinned memory, which is free again after the next wait.
  std::byte* stage(size_t bytes);
  void releaseAll();

  const Api& api_;
  const Driver& driver_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  int turns_ = 0;

  std::unique_ptr<std::byte, void (*)(void*)> staging_;
  bool isStagingPinned_ = false;
  size_t staged_ = 0;
  struct Arrival {
    void* to;
    const std::byte* from;
    size_t bytes;
  };
  std::vector<Arrival> arrivals_;
};

/// Calls `release` once the work that may still use a resource is done. A destructor has nobody to give a
/// status to: a failure there is one that the context keeps, and the next checked call reports it.
class Resource {
 public:
  Resource() = default;
  Resource(Gpu& gpu, std::function<void()> release) : gpu_(&gpu), release_(std::move(release)) {}
  Resource(Resource&& other) noexcept { *this = std::move(other); }
  Resource& operator=(Resource&& other) noexcept;
  ~Resource();

 private:
  Gpu* gpu_ = nullptr;
  std::function<void()> release_;
};

/// Uninitialised, and aligned to 256 bytes. Making one is a `memory` error if the device has no room.
class DeviceBuffer {
 public:
  static constexpr uint64_t kAlignment = 256;
  static constexpr uint64_t aligned(uint64_t bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  DeviceBuffer() = default;
  DeviceBuffer(Gpu& gpu, uint64_t bytes);

  Pointer data() const { return data_; }
  uint64_t size() const { return size_; }

 private:
  Pointer data_ = nullptr;
  uint64_t size_ = 0;
  Resource owner_;
};

}  // namespace gyre::core::cuda
