// All that the executor asks of a back end.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "graph/variable.hpp"
#include "plan/plan.hpp"

namespace gyre::core {

/// A variable's bytes, for the length of one run. On a device that makes replicas they are its own memory, at
/// the same address in every run of a session.
struct VariableBinding {
  std::byte* data = nullptr;
  /// Set for VariableUse::Kind::rows: whatever is written to `data` must be marked here first.
  DirtyPages* dirty = nullptr;
};

/// Takes each line that `print` makes, without a line end.
using PrintSink = std::function<void(const std::string&)>;
/// Takes the tensors of each `emit`, which last until it returns.
using EmitSink = std::function<void(const Emission&, std::span<const TensorView>)>;

struct Listeners {
  PrintSink print;
  EmitSink emit;  ///< it may be empty
};

/// Packed data in the memory of a device that has its own. It never changes, so threads may share it.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual const std::byte* address() const = 0;
  /// As `address`, for another library, whose work on it may outlast its hold.
  virtual const std::byte* lend() const = 0;
  /// Copies all of it to the host.
  virtual void fetch(std::byte* target) const = 0;
};
using DeviceMemoryPtr = std::shared_ptr<const DeviceMemory>;

/// What a run takes from its device's memory, and leaves there.
struct DeviceData {
  /// Empty, or one for each input: null if the caller has filled it in.
  std::vector<DeviceMemoryPtr> inputs;
  bool keepsOutputs = false;

  bool has(size_t input) const { return !inputs.empty() && inputs[input]; }
};

/// A loop that is under way.
struct LoopCount {
  size_t begin = 0;
  int64_t trips = 0, limit = 0;
};

/// How a device takes a loop over.
enum class LoopEntry : uint8_t {
  fresh,
  tripIsDue,
  paused,  ///< from a LoopStop that was within the loop's own step
};

/// Where a device hands a loop back: after its end, at the start of a trip of any depth, or within a step.
struct LoopStop {
  size_t next = 0;
  bool isWithinStep = false;
  std::vector<LoopCount> underWay;
};

/// Runs a step on behalf of a nest, as Session::launch does.
using StepLauncher = FunctionRef<bool(size_t step, int64_t& budget)>;

/// The memory of one run of one plan. It is reused, also after a run that failed or was dropped.
class Session {
 public:
  virtual ~Session() = default;

  /// Host memory for the caller to fill before each `start`. Its address never changes.
  virtual std::byte* input(size_t index) = 0;
  /// For the next `start`, if the device has memory of its own.
  virtual void use(const DeviceData& /*data*/) {}
  /// Undoes all swaps, and takes the inputs and variables. The arguments last until `finish`.
  virtual void start(const std::vector<VariableBinding>& variables, const Listeners& listeners) = 0;
  /// Runs the Task of a step. False if it spent `budget` and paused: it must then be launched again, before
  /// any other.
  virtual bool launch(size_t step, int64_t& budget) = 0;
  /// Offers the device a loop that is no nest. If it takes it, it does some of the work, keeping the
  /// counters, and takes the time from `budget`. The trips and the limit matter only if a trip is due.
  virtual std::optional<LoopStop> runLoop(const LoopCount& /*loop*/, LoopEntry /*entry*/,
                                          int64_t& /*budget*/) {
    return {};
  }
  /// Runs the nest that begins at `step`, from its start or else from where it paused. False if it paused. A
  /// device that asks for no generated code has no nests.
  virtual bool runNest(size_t /*step*/, bool /*resumes*/, int64_t& /*budget*/, StepLauncher /*launch*/) {
    return true;
  }
  /// The words of the latest nest: see Unit.
  virtual std::span<const uint32_t> nestWords() { return {}; }
  /// The part of Frame::trail that tells of the nest, once one has failed.
  virtual std::span<const int32_t> nestTrail() { return {}; }
  /// Copies `address.bytes` to the host. It works after a failure too.
  virtual void fetch(Address address, std::byte* target) = 0;

  virtual bool readFlag(Address address) = 0;
  virtual int32_t readInteger(Address address) = 0;
  virtual void writeInteger(Address address, int32_t value) = 0;
  virtual void swap(uint32_t first, uint32_t second) = 0;
  /// Waits for the work that was launched, and raises its errors. For timing.
  virtual void synchronise() {}
  /// Raises any error that is still to come, and makes the outputs.
  virtual void finish() = 0;
  /// After every `start`, however the run went. Nothing then reads the inputs any more.
  virtual void stop() noexcept {}
  /// Valid from `finish` until an input is next written. It allocates nothing.
  virtual const TensorView& output(size_t index) = 0;
  /// Hands over an output that was kept on the device. Its view has only the type.
  virtual DeviceMemoryPtr takeOutput(size_t /*index*/) { return nullptr; }
  /// Arena, scratch and tapes, at their largest in this run.
  virtual uint64_t peakBytes() const = 0;
};

/// A plan made ready for a device. Sessions may share it, and do not outlive it.
class Executable {
 public:
  virtual ~Executable() = default;
  virtual std::unique_ptr<Session> newSession() const = 0;
  /// A remark on each step for `explain`, such as where it runs; or none at all.
  virtual std::vector<std::string> notes() const { return {}; }
  /// Whether `runLoop` is worth asking.
  virtual bool runsLoops() const { return false; }
};

/// There is no GPU, no driver or no CUDA back end. This is the only failure that `auto` passes over.
class NoGpuError : public Error {
 public:
  explicit NoGpuError(const std::string& reason) : Error(ErrorCode::device, reason) {}
};

class Device {
 public:
  virtual ~Device() = default;
  virtual PlanOptions planOptions() const = 0;
  /// The plan and the device outlive the result.
  virtual std::unique_ptr<const Executable> load(const Plan& plan) const = 0;
  /// If it measures its budgets in nanoseconds, the one that it wants each time.
  virtual std::optional<int64_t> timeSlice() const { return {}; }

  virtual bool hasOwnMemory() const { return false; }
  // A device that has none gives null for these.
  virtual std::shared_ptr<Replica> replicate(uint64_t /*bytes*/) const { return nullptr; }
  virtual DeviceMemoryPtr store(const TensorView& /*tensor*/) const { return nullptr; }
  /// For memory that `owner` keeps alive. A `value` error if it is not this device's.
  virtual DeviceMemoryPtr borrow(const std::byte* /*address*/, uint64_t /*bytes*/,
                                 const std::shared_ptr<const void>& /*owner*/) const {
    return nullptr;
  }
};

}  // namespace gyre::core
