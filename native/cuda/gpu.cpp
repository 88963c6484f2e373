#include "cuda/gpu.hpp"

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "runtime/device.hpp"

namespace gyre::core::cuda {
namespace {

/// The host copies one piece while the device takes the last.
constexpr size_t kStagingBytes = 16 << 20, kStagedPiece = 1 << 20;

struct GpusInUse {
  std::recursive_mutex mutex;
  std::vector<Gpu*> list;
};

GpusInUse& gpusInUse() {
  // Never destroyed, as devices with static lifetimes use it to the last.
  static auto* const all = new GpusInUse;
  return *all;
}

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
    : gpu_(gpu), lock_(gpusInUse().mutex), status_(gpu.driver_.pushContext(gpu.context_)) {
  ++gpu.turns_;
}

Gpu::Turn::Turn(Gpu& gpu) : Turn(gpu, std::nothrow) { gpu.check(status_, "cuCtxPushCurrent"); }

Gpu::Turn::~Turn() {
  // An error has cut these downloads short, and where they were to go may be gone.
  if (--gpu_.turns_ == 0) gpu_.arrivals_.clear();
  CUcontext popped = nullptr;
  if (status_ == CUDA_SUCCESS) gpu_.driver_.popContext(&popped);
}

Gpu::Gpu(const Api& api)
    : api_(api),
      driver_(api.driver()),
      staging_(static_cast<std::byte*>(std::aligned_alloc(kPageBytes, kStagingBytes)), std::free) {
  if (!staging_) throw std::bad_alloc();
  check(driver_.device(&device_, 0), "cuDeviceGet");
  // The toolkit's libraries work in the primary context.
  check(driver_.retainContext(&context_, device_), "cuDevicePrimaryCtxRetain");
  try {
    const Turn turn(*this);
    CUstream stream = nullptr;
    check(driver_.createStream(&stream, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    stream_ = stream;
    // Where the system pins nothing, copies are only slower.
    isStagingPinned_ = driver_.pin(staging_.get(), kStagingBytes, 0) == CUDA_SUCCESS;
    gpusInUse().list.push_back(this);
  } catch (...) {
    releaseAll();
    throw;
  }
}

Gpu::~Gpu() { releaseAll(); }

void Gpu::releaseAll() {
  {
    const Turn turn(*this, std::nothrow);
    std::erase(gpusInUse().list, this);
    if (stream_ != nullptr) {
      driver_.synchronise(stream_);
      driver_.destroyStream(stream_);
    }
    if (isStagingPinned_) driver_.unpin(staging_.get());
  }
  driver_.releaseContext(device_);
}

std::byte* Gpu::stage(size_t bytes) {
  constexpr size_t kAlignment = 64;
  if (staged_ + bytes > kStagingBytes) synchronise();
  return staging_.get() +
         std::exchange(staged_, staged_ + (bytes + kAlignment - 1) / kAlignment * kAlignment);
}

void Gpu::upload(Pointer to, const void* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kStagedPiece) {
    const size_t piece = std::min(kStagedPiece, bytes - done);
    uploadPinned(to + done, std::memcpy(stage(piece), static_cast<const std::byte*>(from) + done, piece),
                 piece);
  }
}

void Gpu::download(void* to, Pointer from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kStagedPiece) {
    const size_t piece = std::min(kStagedPiece, bytes - done);
    std::byte* room = stage(piece);
    downloadPinned(room, from + done, piece);
    arrivals_.push_back({static_cast<std::byte*>(to) + done, room, piece});
  }
}

void Gpu::uploadPinned(Pointer to, const void* from, size_t bytes) const {
  if (bytes != 0) check(driver_.upload(addressOf(to), from, bytes, stream_), "cuMemcpyHtoDAsync");
}

void Gpu::downloadPinned(void* to, Pointer from, size_t bytes) const {
  if (bytes != 0) check(driver_.download(to, addressOf(from), bytes, stream_), "cuMemcpyDtoHAsync");
}

void Gpu::copy(Pointer to, Pointer from, size_t bytes) const {
  if (bytes != 0) check(driver_.copy(addressOf(to), addressOf(from), bytes, stream_), "cuMemcpyDtoDAsync");
}

void Gpu::fill(Pointer to, uint32_t word, size_t words) const {
  if (words != 0) check(driver_.fill(addressOf(to), word, words, stream_), "cuMemsetD32Async");
}

void Gpu::launch(CUfunction function, int64_t blocks, const void* arguments, int64_t grids) const {
  if (blocks == 0) return;
  void* parameter = const_cast<void*>(arguments);
  check(driver_.launch(function, static_cast<unsigned>(blocks), static_cast<unsigned>(grids), 1,
                       kBlockThreads, 1, 1, 0, stream_, &parameter, nullptr),
        "cuLaunchKernel");
}

void Gpu::synchronise() {
  const CUresult status = driver_.synchronise(stream_);
  if (status == CUDA_SUCCESS) {
    for (const auto& [to, from, bytes] : arrivals_) std::memcpy(to, from, bytes);
    staged_ = 0;
  }
  arrivals_.clear();
  check(status, "cuStreamSynchronize");
}

void Gpu::checkNotLost() const {
  const CUresult status = driver_.synchronise(stream_);
  if (isSticky(status)) check(status, "cuStreamSynchronize");
}

void Gpu::withRoom(FunctionRef<void()> make) {
  try {
    return make();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::memory) throw;
  }
  // Idle runs go first, as their graphs and variables hold on to the rest.
  core::releaseCaches();
  for (const Gpu* gpu : gpusInUse().list) {
    if (gpu->releaseCaches) gpu->releaseCaches();
  }
  make();
}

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
  CUdeviceptr address = 0;
  gpu.withRoom([&] {
    // CUDA refuses to allocate nothing.
    const CUresult status = driver.allocate(&address, std::max<size_t>(bytes, 1));
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
      fail(ErrorCode::memory, "out of device memory: ", bytes, " more bytes are needed");
    gpu.check(status, "cuMemAlloc");
  });
  data_ = reinterpret_cast<Pointer>(address);
  owner_ = Resource(gpu, [&driver, address] { driver.free(address); });
}

}  // namespace gyre::core::cuda
