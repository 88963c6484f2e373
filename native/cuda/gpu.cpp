#include "cuda/gpu.hpp"

#include <array>

#include "base/error.hpp"
#include "runtime/device.hpp"

namespace gyre::core::cuda {
namespace {

CUdeviceptr addressOf(Pointer pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

GpuDescription describeGpu(const Driver& driver, int index) {
  CUdevice device = 0;
  check(driver, driver.device(&device, index), "cuDeviceGet");
  std::array<char, 256> name{};
  check(driver, driver.deviceName(name.data(), name.size() - 1, device), "cuDeviceGetName");
  size_t bytes = 0;
  check(driver, driver.deviceMemory(&bytes, device), "cuDeviceTotalMem");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(driver, driver.deviceAttribute(&value, which, device), "cuDeviceGetAttribute");
    return value;
  };
  const int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  return {name.data(), 10 * major + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR), bytes};
}

}  // namespace

std::vector<GpuDescription> describeGpus(const Driver& driver) {
  const CUresult status = driver.init(0);
  if (status == CUDA_ERROR_STUB_LIBRARY) throw NoGpuError("libcuda is the toolkit's stub, not a driver");
  int count = 0;
  if (status != CUDA_ERROR_NO_DEVICE) {
    check(driver, status, "cuInit");
    check(driver, driver.deviceCount(&count), "cuDeviceGetCount");
  }
  if (count == 0) throw NoGpuError("the NVIDIA driver sees no GPU");
  int version = 0;
  check(driver, driver.version(&version), "cuDriverGetVersion");
  if (version / 1000 < CUDA_VERSION / 1000) {
    fail(ErrorCode::device, "the NVIDIA driver supports CUDA ", version / 1000, ".", version % 1000 / 10,
         ", and this build needs CUDA ", CUDA_VERSION / 1000);
  }
  std::vector<GpuDescription> gpus;
  for (int index = 0; index < count; ++index) gpus.push_back(describeGpu(driver, index));
  return gpus;
}

Gpu::Turn::Turn(Gpu& gpu, std::nothrow_t)
    : gpu_(gpu), lock_(gpu.mutex_), status_(gpu.driver_.pushContext(gpu.context_)) {}

Gpu::Turn::Turn(Gpu& gpu) : Turn(gpu, std::nothrow) { gpu.check(status_, "cuCtxPushCurrent"); }

Gpu::Turn::~Turn() {
  CUcontext popped = nullptr;
  if (status_ == CUDA_SUCCESS) gpu_.driver_.popContext(&popped);
}

Gpu::Gpu(const Api& api) : api_(api), driver_(api.driver()) {
  check(driver_.device(&device_, 0), "cuDeviceGet");
  // The toolkit's libraries work in the primary context.
  check(driver_.retainContext(&context_, device_), "cuDevicePrimaryCtxRetain");
  try {
    const Turn turn(*this);
    check(driver_.createStream(&stream_, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
  } catch (...) {
    driver_.releaseContext(device_);
    throw;
  }
}

Gpu::~Gpu() {
  {
    const Turn turn(*this, std::nothrow);
    driver_.destroyStream(stream_);
  }
  driver_.releaseContext(device_);
}

void Gpu::upload(Pointer to, const void* from, size_t bytes) const {
  if (bytes != 0) check(driver_.upload(addressOf(to), from, bytes, stream_), "cuMemcpyHtoDAsync");
}

void Gpu::download(void* to, Pointer from, size_t bytes) const {
  if (bytes != 0) check(driver_.download(to, addressOf(from), bytes, stream_), "cuMemcpyDtoHAsync");
}

void Gpu::fill(Pointer to, uint32_t word, size_t words) const {
  if (words != 0) check(driver_.fill(addressOf(to), word, words, stream_), "cuMemsetD32Async");
}

void Gpu::launch(CUfunction function, int64_t blocks, const void* arguments) const {
  if (blocks == 0) return;
  void* parameter = const_cast<void*>(arguments);
  check(driver_.launch(function, static_cast<unsigned>(blocks), 1, 1, kBlockThreads, 1, 1, 0, stream_,
                       &parameter, nullptr),
        "cuLaunchKernel");
}

void Gpu::synchronise() const { check(driver_.synchronise(stream_), "cuStreamSynchronize"); }

Resource& Resource::operator=(Resource&& other) noexcept {
  std::swap(gpu_, other.gpu_);
  std::swap(release_, other.release_);
  return *this;
}

Resource::~Resource() {
  if (gpu_ == nullptr) return;
  const Gpu::Turn turn(*gpu_, std::nothrow);
  gpu_->driver().synchronise(gpu_->stream());
  release_();
}

DeviceBuffer::DeviceBuffer(Gpu& gpu, uint64_t bytes) : size_(bytes) {
  const Driver& driver = gpu.driver();
  // CUDA refuses to allocate nothing.
  const size_t asked = std::max<size_t>(bytes, 1);
  CUdeviceptr address = 0;
  CUresult status = driver.allocate(&address, asked);
  if (status == CUDA_ERROR_OUT_OF_MEMORY && gpu.releaseCaches) {
    gpu.releaseCaches();
    status = driver.allocate(&address, asked);
  }
  if (status == CUDA_ERROR_OUT_OF_MEMORY)
    fail(ErrorCode::memory, "out of device memory: ", bytes, " more bytes are needed");
  gpu.check(status, "cuMemAlloc");
  data_ = reinterpret_cast<Pointer>(address);
  owner_ = Resource(gpu, [&driver, address] { driver.free(address); });
}

}  // namespace gyre::core::cuda
