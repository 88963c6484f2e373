// A strict stand-in for CUDA's libraries, on the host. It checks the back end's logic; it says nothing of a
// GPU.
//
// Device memory cannot be touched by the host. Work is queued and runs only when the host waits for it. A
// breach of CUDA's rules fails the current test.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cuda/api.hpp"

namespace gyre::core::cuda::stand_in {

const Api& api();

/// What a driver may decline to do for a loop.
enum class Refusal : uint8_t {
  none,
  steeringModule,
  conditions,
  capture,
  fftCapture,
  fftAllocation,
  instantiation,
  memory,  ///< there is none to instantiate it in
};

struct Counts {
  int64_t calls = 0;
  int64_t waits = 0;
  int64_t compilations = 0;
  int64_t kernelLaunches = 0;  ///< by the host, captured ones included
  int64_t kernelsRun = 0;      ///< those of graphs included
  int64_t threadsRun = 0;
  int64_t graphLaunches = 0;
  int64_t allocations = 0;
  int64_t downloads = 0;
  int64_t bytesCopied = 0;  ///< to or from the host
  int64_t bytesCopiedWithin = 0;
  int64_t pageableCopies = 0;
  int64_t fftPlansMade = 0;
  int64_t libraryCalls = 0;
  int64_t fftPoints = 0;  ///< of the transforms that have run
};

using Operation = std::function<void()>;

class Machine {
 public:
  static constexpr uint64_t kMemoryBytes = uint64_t{1} << 30;

  static constexpr int64_t kUsualTick = 1000;

  static Machine& get();

  // What tests set and read.
  Refusal refusal = Refusal::none;
  uint64_t memoryBytes = kMemoryBytes;
  /// The call with this number fails.
  int64_t failingCall = -1;
  /// From this call on, all fail as they do after a kernel has crashed.
  int64_t crashingCall = -1;
  bool solverUsesHost = false;
  bool pinsMemory = true;
  /// The device's time moves on by a tick whenever a kernel reads it.
  int64_t clock = 0, tick = kUsualTick;
  int gpus = 1;
  int driverVersion = CUDA_VERSION;
  Counts counts;
  /// How many of each kind of object exist.
  std::map<std::string, int> live;

  /// Begins a call that needs a current context. False if it must fail.
  bool enter();
  bool isLost() const { return crashingCall >= 0 && counts.calls > crashingCall; }
  /// The same for a call that is not allowed during a capture.
  bool enterOutsideCapture(const char* call);
  /// Fails the test unless `holds`, which it returns.
  static bool require(bool holds, const std::string& rule);

  char* allocate(size_t bytes);
  void release(char* address);
  bool isDeviceAddress(const void* address) const;
  /// The last that begins at or before an address, if there is one.
  std::string_view allocationAt(const char* address) const;
  bool requireDevice(const void* address, size_t bytes, size_t alignment, const std::string& what) const;

  CUstream stream() { return reinterpret_cast<CUstream>(this); }
  /// Queues work, or adds it to the graph that is being captured.
  bool submit(CUstream onto, Operation operation);
  void drain();
  bool isIdle() const { return queue_.empty(); }

  int contextDepth = 0;
  std::map<const char*, size_t> pinned;
  /// Set during a capture.
  std::function<void(Operation)> capture;
  bool captureIsBroken = false;
  /// A library has put an allocation in the capture, which no conditional body may hold.
  bool captureAllocates = false;

 private:
  Machine();

  char* region_;
  size_t reach_ = 0;
  std::map<const char*, size_t> allocations_;
  std::vector<Operation> queue_;
};

inline Machine& machine() { return Machine::get(); }

const Driver& driver();
const Graphs& graphs();
const Nvrtc& nvrtc();
const Cufft& cufft();
const Cublas& cublas();
const Cusolver& cusolver();

/// Empty if the launch fails.
Operation launchOf(const CUDA_KERNEL_NODE_PARAMS& params);
/// What `cudaGraphSetConditional` does.
void setCondition(CUgraphConditionalHandle handle, unsigned value);

}  // namespace gyre::core::cuda::stand_in
