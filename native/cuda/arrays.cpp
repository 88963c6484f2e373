#include "cuda/arrays.hpp"

namespace gyre::core::cuda {
namespace {

void fetchArray(Gpu& gpu, std::byte* target, Pointer from, uint64_t bytes) {
  const Gpu::Turn turn(gpu);
  gpu.download(target, from, bytes);
  gpu.synchronise();
}

/// Its owner may need an interpreter's lock to let go, so the last hold on it must not end during a turn.
class BorrowedArray final : public DeviceMemory {
 public:
  BorrowedArray(Backend& backend, const std::byte* address, uint64_t bytes, std::shared_ptr<const void> owner)
      : backend_(backend.shared_from_this()), address_(address), bytes_(bytes), owner_(std::move(owner)) {}

  const std::byte* address() const override { return address_; }
  const std::byte* lend() const override { return address_; }
  void fetch(std::byte* target) const override {
    fetchArray(backend_->gpu, target, pointerTo(address_), bytes_);
  }

 private:
  std::shared_ptr<Backend> backend_;
  const std::byte* address_;
  uint64_t bytes_;
  std::shared_ptr<const void> owner_;
};

void checkIsOnDevice(const Gpu& gpu, const std::byte* address) {
  int ordinal = -1;
  const CUresult status = gpu.driver().pointerAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                        reinterpret_cast<CUdeviceptr>(address));
  if (status != CUDA_ERROR_INVALID_VALUE) gpu.check(status, "cuPointerGetAttribute");
  if (status != CUDA_SUCCESS || ordinal != 0)
    fail(ErrorCode::value, "the array does not lie in the memory of the first GPU");
}

}  // namespace

OwnArray::OwnArray(Backend& backend, uint64_t bytes)
    : backend_(backend.shared_from_this()), buffer_(backend.buffers.take(bytes)) {}

OwnArray::~OwnArray() {
  const Gpu::Turn turn(backend_->gpu, std::nothrow);
  // Other libraries let go of an array while their own streams still have work on it.
  if (wasLent_) backend_->gpu.driver().synchroniseAll();
  backend_->buffers.put(std::move(buffer_));
}

const std::byte* OwnArray::lend() const {
  wasLent_ = true;
  return address();
}

void OwnArray::fetch(std::byte* target) const { fetchArray(backend_->gpu, target, data(), buffer_.size()); }

DeviceMemoryPtr storeArray(Backend& backend, const TensorView& tensor) {
  const Gpu::Turn turn(backend.gpu);
  auto array = std::make_shared<OwnArray>(backend, tensor.type.bytes());
  backend.gpu.upload(array->data(), tensor.data, tensor.type.bytes());
  backend.gpu.synchronise();
  return array;
}

DeviceMemoryPtr borrowArray(Backend& backend, const std::byte* address, uint64_t bytes,
                            std::shared_ptr<const void> owner) {
  Gpu& gpu = backend.gpu;
  const Gpu::Turn turn(gpu);
  if (bytes != 0) {
    checkIsOnDevice(gpu, address);
    checkIsOnDevice(gpu, address + bytes - 1);
  }
  // The back end's stream does not wait for the default one by itself.
  gpu.check(gpu.driver().synchronise(CU_STREAM_LEGACY), "cuStreamSynchronize");
  return std::make_shared<BorrowedArray>(backend, address, bytes, std::move(owner));
}

}  // namespace gyre::core::cuda
