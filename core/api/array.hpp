// The handle of a tensor's data, which lies on the host or on a GPU.
#pragma once

#include <memory>

#include "base/tensor.hpp"
#include "runtime/device.hpp"

/// Copies share the data.
struct gyre_array {
 public:
  using TensorPtr = std::shared_ptr<const gyre::core::Tensor>;

  gyre_array(TensorPtr tensor, bool fromVariable);
  gyre_array(gyre::core::Type type, gyre::core::DeviceMemoryPtr memory, bool fromVariable);

  const gyre::core::Type& type() const;
  /// Null if it lies on the host.
  gyre::core::DeviceMemoryPtr memory() const;
  /// The host's copy, which is fetched when it is first asked for and then lasts as long as the array.
  TensorPtr tensor() const;
  gyre::core::TensorView view() const { return tensor()->view(); }
  /// See binding/from_variable.hpp.
  bool fromVariable() const { return fromVariable_; }

 private:
  struct OnDevice;

  // One of these two is set.
  TensorPtr onHost_;
  std::shared_ptr<OnDevice> onDevice_;
  bool fromVariable_;
};
