#include "cuda/backend.hpp"

#include <cstdio>
#include <cstdlib>

#include "cuda/replica.hpp"

namespace gyre::core::cuda {
namespace {

/// With a workspace of ours, cuBLAS has no need to add allocations to a graph, which a loop's body may not
/// hold.
constexpr uint64_t kBlasWorkspaceBytes = 32 << 20;

}  // namespace

void logRefusal(size_t step, const char* reason) {
  if (std::getenv("GYRE_CUDA_LOG") == nullptr) return;
  std::fprintf(stderr, "gyre: the host drives the loop at step %zu: %s\n", step, reason);
}

bool graphsAreAllowed() {
  const char* setting = std::getenv("GYRE_CUDA_GRAPHS");
  return setting == nullptr || std::string_view(setting) != "0";
}

cudaDataType libraryTypeOf(DType dtype) {
  if (isComplex(dtype)) return isDouble(dtype) ? CUDA_C_64F : CUDA_C_32F;
  return isDouble(dtype) ? CUDA_R_64F : CUDA_R_32F;
}

Backend::Backend(const Options& options, int capability)
    : options(options),
      gpu(*options.api),
      compiler(options.api->nvrtc(), capability, DiskCache(options.cacheFolder)),
      workArea(gpu),
      fftPlans(gpu, workArea, options.fftPlanBytes),
      buffers(gpu) {
  const Gpu::Turn turn(gpu);
  gpu.releaseCaches = [this] {
    fftPlans.clear();
    buffers.clear();
    for (GpuReplica* replica : replicas) replica->shrink();
  };
}

Backend::~Backend() {
  // Another thread's allocation must not reach members that are being destroyed.
  const Gpu::Turn turn(gpu, std::nothrow);
  gpu.releaseCaches = nullptr;
}

cublasHandle_t Backend::blas() {
  if (blas_ != nullptr) return blas_;
  const Cublas& cublas = gpu.api().cublas();
  blasWorkspace_ = DeviceBuffer(gpu, kBlasWorkspaceBytes);
  cublasHandle_t handle = nullptr;
  gpu.withRoom([&] { check(cublas.create(&handle), "cublasCreate"); });
  handles_.emplace_back(gpu, [&cublas, handle] { cublas.destroy(handle); });
  // In this order: setting the stream resets the workspace.
  check(cublas.setStream(handle, gpu.stream()), "cublasSetStream");
  check(cublas.setWorkspace(handle, blasWorkspace_.data(), blasWorkspace_.size()), "cublasSetWorkspace");
  return blas_ = handle;
}

const Backend::Solver& Backend::solver() {
  if (solver_.handle != nullptr) return solver_;
  const Cusolver& cusolver = gpu.api().cusolver();
  Solver made;
  gpu.withRoom([&] { check(cusolver.create(&made.handle), "cusolverDnCreate"); });
  handles_.emplace_back(gpu, [&cusolver, made] { cusolver.destroy(made.handle); });
  check(cusolver.setStream(made.handle, gpu.stream()), "cusolverDnSetStream");
  check(cusolver.createParams(&made.params), "cusolverDnCreateParams");
  handles_.emplace_back(gpu, [&cusolver, made] { cusolver.destroyParams(made.params); });
  check(cusolver.createSyevjInfo(&made.eigenSettings), "cusolverDnCreateSyevjInfo");
  handles_.emplace_back(gpu, [&cusolver, made] { cusolver.destroySyevjInfo(made.eigenSettings); });
  check(cusolver.createGesvdjInfo(&made.singularSettings), "cusolverDnCreateGesvdjInfo");
  handles_.emplace_back(gpu, [&cusolver, made] { cusolver.destroyGesvdjInfo(made.singularSettings); });
  return solver_ = made;
}

const Backend::Steering& Backend::steering() {
  if (!steering_) {
    ModuleSource source;
    steering_.emplace(Steering{
        source.addCall("LoopArguments", "steerIntoLoop"), source.addCall("LoopArguments", "steerAfterTrip"),
        source.addCall("LoopArguments", "steerPastPause"), source.addCall("ChoiceArguments", "choose"),
        source.addCall("MemoArguments", "steerByKeys"), Module(gpu, compiler, source)});
  }
  return *steering_;
}

}  // namespace gyre::core::cuda
