// What all the plans and runs on one GPU share.
#pragma once

#include <optional>
#include <set>

#include "base/type.hpp"
#include "cuda/buffer_pool.hpp"
#include "cuda/cuda_device.hpp"
#include "cuda/fft_plans.hpp"
#include "cuda/module.hpp"

namespace gyre::core::cuda {

/// Writes to standard error if GYRE_CUDA_LOG is set.
void logRefusal(size_t step, const char* reason);

/// Unless GYRE_CUDA_GRAPHS is 0.
bool graphsAreAllowed();

// The sizes here are guesses: none has been measured on a GPU.

/// A thread has no vectors. From this size on, a block should beat one thread.
inline constexpr code::Target kTarget{.vectorBytes = 0, .largestLoneStep = 64};
/// A vector is one access of 16 bytes. Larger products go to cuBLAS.
inline constexpr code::Target kWideTarget{
    .vectorBytes = 16, .largestFactor = 1 << 18, .hasThreadPerShare = true};
/// From this size on, a launch of many blocks should beat one block.
inline constexpr int64_t kLargestBlockStep = 4096;
/// A graph keeps the addresses that it was captured with, and a GPU wants all lanes at once.
inline constexpr PlanOptions kPlanOptions{.swapBuffers = false,
                                          .tileBytes = 0,
                                          .foldsScaling = true,
                                          .target = kTarget,
                                          .wideTarget = kWideTarget,
                                          .largestLaneStep = kLargestBlockStep};
/// The nanoseconds for which a loop runs before the host looks in. A GPU that drives a display is reset if a
/// kernel runs for seconds.
inline constexpr int64_t kTimeSlice = 20'000'000;

struct Options {
  const Api* api = &installedApi();
  std::filesystem::path cacheFolder = DiskCache::usualFolder("GYRE_CUDA_CACHE", "kernels");
  uint64_t fftPlanBytes = 256 << 20;
  PlanOptions plan = kPlanOptions;
  /// Off, the executor drives every loop that is not one kernel.
  bool graphs = graphsAreAllowed();
  /// Off, no loop is a kernel of blocks.
  bool blockLoops = true;
  /// Is told why the loop that begins at a step did not become a graph after all.
  std::function<void(size_t step, const char* reason)> noteRefusal = logRefusal;
};

CudaSurvey survey(const Api& api);
std::shared_ptr<const Device> makeDevice(const Options& options);

cudaDataType libraryTypeOf(DType dtype);

class GpuReplica;

/// Arrays and variables hold on to it, so it may outlive its Device.
class Backend : public std::enable_shared_from_this<Backend> {
 public:
  struct Solver {
    cusolverDnHandle_t handle = nullptr;
    cusolverDnParams_t params = nullptr;
    /// The defaults of Jacobi's methods: sorted values, to the precision of the type.
    syevjInfo_t eigenSettings = nullptr;
    gesvdjInfo_t singularSettings = nullptr;
  };

  /// The kernels that steer graphs. They are a module of their own, since a driver may refuse it.
  struct Steering {
    KernelId enterLoop, endTrip, goOn, choose, compareKeys;
    Module module;
  };

  Backend(const Options& options, int capability);
  ~Backend();

  /// These are made when they are first asked for, which must not be during a capture.
  cublasHandle_t blas();
  const Solver& solver();
  const Steering& steering();

  const Options options;
  Gpu gpu;
  const Compiler compiler;
  WorkArea workArea;
  FftPlans fftPlans;
  BufferPool buffers;
  std::set<GpuReplica*> replicas;

 private:
  DeviceBuffer blasWorkspace_;
  cublasHandle_t blas_ = nullptr;
  Solver solver_;
  std::vector<Resource> handles_;
  std::optional<Steering> steering_;
};

}  // namespace gyre::core::cuda
