// Tensors on a device, and their exchange with other libraries. <dlpack/dlpack.h> defines what is exchanged.
#pragma once

#include "gyre/cpp/run.hpp"

namespace gyre {

inline Tensor Tensor::on(const Device& device) const {
  return Tensor(
      detail::ArrayPtr(detail::create<gyre_array>(gyre_array_on_device, array("on").get(), device.handle())));
}

/// Copies a tensor that is on the CPU, and calls its deleter. After an Error it is still the caller's.
inline Tensor fromDlpack(DLManagedTensorVersioned* managed) {
  return detail::TensorAccess::of(detail::create<gyre_array>(gyre_array_from_dlpack, nullptr, managed));
}

/// With `Device::cuda()` it also takes a tensor on the GPU, which it borrows: see gyre_array_from_dlpack.
inline Tensor fromDlpack(DLManagedTensorVersioned* managed, const Device& device) {
  return detail::TensorAccess::of(
      detail::create<gyre_array>(gyre_array_from_dlpack, device.handle(), managed));
}

/// A read-only tensor that shares the data, wherever it lies. Call its deleter once.
[[nodiscard]] inline DLManagedTensorVersioned* toDlpack(const Tensor& tensor) {
  return detail::fetch<DLManagedTensorVersioned*>(gyre_array_to_dlpack,
                                                  detail::TensorAccess::array(tensor, "toDlpack").get());
}

}  // namespace gyre
