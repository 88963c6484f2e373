#include "cuda/cuda_device.hpp"

#include "cuda/arrays.hpp"
#include "cuda/executable.hpp"
#include "cuda/replica.hpp"

namespace gyre::core {
namespace cuda {
namespace {

class CudaDevice final : public Device {
 public:
  CudaDevice(const Options& options, int capability)
      : backend_(std::make_shared<Backend>(options, capability)) {}

  PlanOptions planOptions() const override { return backend_->options.plan; }
  std::unique_ptr<const Executable> load(const Plan& plan) const override {
    const Gpu::Turn turn(backend_->gpu);
    try {
      return std::make_unique<CudaExecutable>(*backend_, plan);
    } catch (const Error&) {
      backend_->gpu.checkNotLost();
      throw;
    }
  }
  std::optional<int64_t> timeSlice() const override { return kTimeSlice; }

  bool hasOwnMemory() const override { return true; }
  std::shared_ptr<Replica> replicate(uint64_t bytes) const override {
    return std::make_shared<GpuReplica>(*backend_, bytes);
  }
  DeviceMemoryPtr store(const TensorView& tensor) const override { return storeArray(*backend_, tensor); }
  DeviceMemoryPtr borrow(const std::byte* address, uint64_t bytes,
                         const std::shared_ptr<const void>& owner) const override {
    return borrowArray(*backend_, address, bytes, owner);
  }

 private:
  std::shared_ptr<Backend> backend_;
};

class PlanOnly final : public Executable {
 public:
  explicit PlanOnly(const Plan& plan) : translation_(plan) {}
  std::unique_ptr<Session> newSession() const override {
    fail(ErrorCode::device, "this plan was made without a GPU");
  }
  std::vector<std::string> notes() const override { return translation_.notes(graphsAreAllowed()); }

 private:
  Translation translation_;
};

class PlanningDevice final : public Device {
 public:
  PlanOptions planOptions() const override { return kPlanOptions; }
  std::unique_ptr<const Executable> load(const Plan& plan) const override {
    return std::make_unique<PlanOnly>(plan);
  }
};

/// cuBLAS and cuSOLVER are large, and are opened only by the runs that need them.
void checkToolkit(const Api& api, int capability) {
  const Compiler compiler(api.nvrtc(), capability, DiskCache(""));
  api.cufft();
}

}  // namespace

CudaExecutable::CudaExecutable(Backend& backend, const Plan& plan)
    : backend(backend),
      translation(plan, backend.options.blockLoops),
      module(backend.gpu, backend.compiler, translation.source) {
  uint64_t bytes = 0;
  for (const Slot& slot : plan.slots) {
    constantOffsets.push_back(bytes);
    if (slot.kind == Slot::Kind::constant) bytes += DeviceBuffer::aligned(slot.data->type().bytes());
  }
  constants = DeviceBuffer(backend.gpu, bytes);
  for (size_t index = 0; index < plan.slots.size(); ++index) {
    const Slot& slot = plan.slots[index];
    if (slot.kind != Slot::Kind::constant) continue;
    backend.gpu.upload(constants.data() + constantOffsets[index], slot.data->data(),
                       slot.data->type().bytes());
  }
}

CudaSurvey survey(const Api& api) {
  CudaSurvey found;
  try {
    const std::vector<GpuDescription> gpus = describeGpus(api.driver());
    for (const auto& [name, capability, bytes] : gpus) {
      found.devices.push_back(text(name, ", compute capability ", capability / 10, ".", capability % 10, ", ",
                                   bytes >> 20, " MiB"));
    }
    checkToolkit(api, gpus[0].capability);
  } catch (const Error& error) {
    found.whyUnavailable = error.what();
  }
  return found;
}

std::shared_ptr<const Device> makeDevice(const Options& options) {
  const int capability = describeGpus(options.api->driver())[0].capability;
  checkToolkit(*options.api, capability);
  return std::make_shared<CudaDevice>(options, capability);
}

}  // namespace cuda

CudaSurvey surveyCuda() { return cuda::survey(cuda::installedApi()); }

std::shared_ptr<const Device> makeCudaDevice() { return cuda::makeDevice({}); }

std::shared_ptr<const Device> makeCudaPlanner() { return std::make_shared<cuda::PlanningDevice>(); }

}  // namespace gyre::core
