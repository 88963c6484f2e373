#include "cuda/replica.hpp"

namespace gyre::core::cuda {

GpuReplica::GpuReplica(Backend& backend, uint64_t bytes)
    : backend_(backend.shared_from_this()), gpu_(backend.gpu), bytes_(bytes) {
  const Gpu::Turn turn(gpu_);
  backend.replicas.insert(this);
}

GpuReplica::~GpuReplica() {
  const Gpu::Turn turn(gpu_, std::nothrow);
  backend_->replicas.erase(this);
}

std::shared_ptr<const DeviceBuffer> GpuReplica::hold(Copy& copy) {
  if (!copy.buffer) copy.buffer = std::make_shared<const DeviceBuffer>(gpu_, bytes_);
  return copy.buffer;
}

std::shared_ptr<const void> GpuReplica::reserve(bool writes) {
  const Gpu::Turn turn(gpu_);
  using Buffers = std::array<std::shared_ptr<const DeviceBuffer>, 2>;
  return std::make_shared<Buffers>(Buffers{hold(forReading_), writes ? hold(forWriting_) : nullptr});
}

bool GpuReplica::isCurrent() const {
  const Gpu::Turn turn(gpu_);
  return forReading_.isCurrent || forWriting_.isCurrent;
}

void GpuReplica::load(const std::byte* value) {
  const Gpu::Turn turn(gpu_);
  gpu_.upload(forReading_.buffer->data(), value, bytes_);
  forReading_.isCurrent = true;
}

void GpuReplica::bringUpToDate(Copy& copy, const Copy& other) {
  if (!copy.isCurrent) gpu_.copy(copy.buffer->data(), other.buffer->data(), bytes_);
  copy.isCurrent = true;
}

std::byte* GpuReplica::open(bool writes) {
  const Gpu::Turn turn(gpu_);
  bringUpToDate(forReading_, forWriting_);
  if (writes) {
    bringUpToDate(forWriting_, forReading_);
    forWriting_.isCurrent = false;
  }
  return reinterpret_cast<std::byte*>((writes ? forWriting_ : forReading_).buffer->data());
}

void GpuReplica::commit() noexcept {
  const Gpu::Turn turn(gpu_, std::nothrow);
  forReading_.isCurrent = false;
  forWriting_.isCurrent = isSoleHolder_ = true;
}

void GpuReplica::fetch(std::byte* value) {
  const Gpu::Turn turn(gpu_);
  gpu_.download(value, (forReading_.isCurrent ? forReading_ : forWriting_).buffer->data(), bytes_);
  gpu_.synchronise();
  isSoleHolder_ = false;
}

void GpuReplica::outdate() noexcept {
  const Gpu::Turn turn(gpu_, std::nothrow);
  forReading_.isCurrent = forWriting_.isCurrent = isSoleHolder_ = false;
}

void GpuReplica::shrink() {
  // Every run holds the first, and one that has found the replica current is about to open it.
  const bool isInUse = forReading_.buffer.use_count() > 1;
  const bool keepsValue = isSoleHolder_ || isInUse;
  if (forWriting_.buffer.use_count() == 1 && (!keepsValue || forReading_.isCurrent || !forWriting_.isCurrent))
    forWriting_ = {};
  if (!isInUse && (!keepsValue || !forReading_.isCurrent)) forReading_ = {};
}

}  // namespace gyre::core::cuda
