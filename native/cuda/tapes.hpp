// The host's side of a run's tapes: it provides the memory that device/tapes.cuh hands out.
#pragma once

#include "cuda/step.hpp"
#include "runtime/host_outputs.hpp"

namespace gyre::core::cuda {

/// The kernels that the host launches by itself.
struct TapeKernels {
  TapeKernels(const Plan& plan, ModuleSource& source);

  KernelId rehash = 0, lengths = 0;
  std::vector<KernelId> readers;  ///< one for each output of the plan, if it is collected
};

class TapeMemory {
 public:
  /// `count` includes the empty tape with handle 0.
  TapeMemory(Gpu& gpu, const Module& module, const TapeKernels& kernels, StatusRecord& status, int64_t count);

  /// Empties every tape, and gives what the run's Status must hold.
  TapeStore restart();
  /// Makes room for between one and `most` times `need`, and says how many. It waits for the device only when
  /// the room that is left may be too little.
  int64_t makeRoom(const TapeNeed& need, int64_t most);
  /// Brings the rows of a collected output to the host.
  void collect(const Plan& plan, size_t output, Pointer handles, HostOutputs& outputs);
  uint64_t bytes() const { return headers_.size() + table_.size() + heapBytes_; }

 private:
  uint64_t roomFor(const TapeNeed& need) const;
  void grow(const TapeNeed& need, uint64_t times);
  void publish() const;

  Gpu& gpu_;
  const Module& module_;
  const TapeKernels& kernels_;
  StatusRecord& status_;
  DeviceBuffer headers_, table_;
  std::vector<DeviceBuffer> heap_;  ///< rows are taken from the last block
  uint64_t heapBytes_ = 0;
  /// Its counts of what is used are upper bounds, exact after a wait.
  TapeStore store_{};
};

}  // namespace gyre::core::cuda
