#include "api/array.hpp"

#include <mutex>

using namespace gyre;

struct gyre_array::OnDevice {
  OnDevice(core::Type type, core::DeviceMemoryPtr memory)
      : type(std::move(type)), memory(std::move(memory)) {}

  const core::Type type;
  const core::DeviceMemoryPtr memory;
  std::mutex mutex;
  TensorPtr fetched;
};

gyre_array::gyre_array(TensorPtr tensor, bool fromVariable)
    : onHost_(std::move(tensor)), fromVariable_(fromVariable) {}

gyre_array::gyre_array(core::Type type, core::DeviceMemoryPtr memory, bool fromVariable)
    : onDevice_(std::make_shared<OnDevice>(std::move(type), std::move(memory))),
      fromVariable_(fromVariable) {}

const core::Type& gyre_array::type() const { return onHost_ ? onHost_->type() : onDevice_->type; }

core::DeviceMemoryPtr gyre_array::memory() const { return onHost_ ? nullptr : onDevice_->memory; }

gyre_array::TensorPtr gyre_array::tensor() const {
  if (onHost_) return onHost_;
  std::unique_lock lock(onDevice_->mutex);
  if (onDevice_->fetched) return onDevice_->fetched;
  // Fetching takes the GPU's lock, under which a run's handler may be reading this same array.
  lock.unlock();
  auto copy = std::make_shared<core::Tensor>(onDevice_->type);
  onDevice_->memory->fetch(copy->data());
  // Another library's true may be any byte but 0.
  if (copy->type().dtype == core::DType::boolean) copy = std::make_shared<core::Tensor>(copy->view());
  lock.lock();
  if (!onDevice_->fetched) onDevice_->fetched = std::move(copy);
  return onDevice_->fetched;
}
