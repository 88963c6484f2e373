#pragma once

#include "cuda/backend.hpp"

namespace gyre::core::cuda {

/// A variable on the GPU. Runs that read use one buffer, and runs that write the other, so that a graph can
/// keep the address. Committing and rolling back only note which has the value: it is copied when it is next
/// wanted.
class GpuReplica final : public Replica {
 public:
  GpuReplica(Backend& backend, uint64_t bytes);
  ~GpuReplica() override;

  std::shared_ptr<const void> reserve(bool writes) override;
  bool isCurrent() const override;
  void load(const std::byte* value) override;
  std::byte* open(bool writes) override;
  void commit() noexcept override;
  void fetch(std::byte* value) override;
  void outdate() noexcept override;

  /// Frees the buffers that no run holds, but for one that alone has the value. It needs a turn.
  void shrink();

 private:
  struct Copy {
    std::shared_ptr<const DeviceBuffer> buffer;
    bool isCurrent = false;
  };

  std::shared_ptr<const DeviceBuffer> hold(Copy& copy);
  void bringUpToDate(Copy& copy, const Copy& other);

  std::shared_ptr<Backend> backend_;
  Gpu& gpu_;
  uint64_t bytes_;
  Copy forReading_, forWriting_;
  bool isSoleHolder_ = false;
};

}  // namespace gyre::core::cuda
