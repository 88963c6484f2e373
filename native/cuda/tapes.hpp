// The host's side of a run's tapes: it provides the memory that device/tapes.cuh hands out.
#pragma once

#include "cuda/step.hpp"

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
  /// For one launch of a step. It waits for the device only when the room that is left may be too little.
  void makeRoom(const TapeNeed& need);
  /// For a loop that pauses when it has no room, and may need this so many times. `note` must follow.
  void makeRoomForLoop(const TapeNeed& need, int64_t times);
  /// What the device has said since it last ran anything.
  void note(const TapeStore& store);

  /// How many rows each tape of a collected output has. It waits for the device.
  int64_t lengthOf(const Plan& plan, size_t output, Pointer handles, BufferPool& buffers);
  void readRows(const Plan& plan, size_t output, Pointer handles, int64_t length, Pointer target);
  uint64_t bytes() const { return headers_.size() + table_.size() + heapBytes_; }

 private:
  uint64_t roomFor(const TapeNeed& need) const;
  void grow(const TapeNeed& need, uint64_t times);
  void publish() const;
  void launchReader(KernelId kernel, const Plan& plan, size_t output, TapeArguments arguments);

  Gpu& gpu_;
  const Module& module_;
  const TapeKernels& kernels_;
  StatusRecord& status_;
  DeviceBuffer headers_, table_;
  std::vector<DeviceBuffer> heap_;  ///< rows are taken from the last block
  uint64_t heapBytes_ = 0, lastRunsBytes_ = 0;
  TapeStore store_{};
  bool isExact_ = true;  ///< if not, its counts of what is used are upper bounds
};

}  // namespace gyre::core::cuda
