#pragma once

#include <cstring>

#include "cuda/gpu.hpp"
#include "runtime/failures.hpp"

namespace gyre::core::cuda {

/// An error that a kernel recorded. It may surface many steps later, and already names its own op.
struct RecordedError : Fault {
  explicit RecordedError(const Fault& fault) : Fault(fault) { knowsTrips = false; }
};

/// A run's Status and the records of its loops, which live on the device so that no check makes the host
/// wait.
class StatusRecord {
 public:
  static uint64_t bytesFor(size_t loops) { return sizeof(Status) + loops * sizeof(LoopRecord); }

  StatusRecord(Gpu& gpu, const Plan& plan, size_t loops)
      : gpu_(gpu), plan_(plan), memory_(gpu, bytesFor(loops)), fetchedWords_(memory_.size() / sizeof(Word)) {}

  Pointer data() const { return memory_.data(); }
  void reset(const TapeStore& store);
  /// A number that no other launch of the run has.
  Word numberLaunch(size_t step) { return Word{++launches_} << 32 | (step + 1); }

  /// For work that can pause: it has about `budget` nanoseconds, and goes on from a step if one is given.
  void allowTime(int64_t budget, std::optional<size_t> resumedStep);
  /// Awaits that work, takes its time from `budget`, and gives the step at which it paused, if it did.
  std::optional<size_t> awaitPause(int64_t& budget);

  /// Waits for all queued work, copies included, and raises the first failure.
  const Status& await();
  /// Awaits a value.
  template <class T>
  T read(Pointer from) {
    T value{};
    gpu_.download(&value, from, sizeof value);
    await();
    return value;
  }

  /// As of the last wait.
  const Status& latest() const { return status_; }
  LoopRecord loop(size_t number) const;
  void setLoop(size_t number, const LoopRecord& record);

 private:
  [[noreturn]] void raiseFailure() const;

  Gpu& gpu_;
  const Plan& plan_;
  DeviceBuffer memory_;
  std::vector<Word> fetchedWords_;
  Status status_{};
  uint32_t launches_ = 0;
};

}  // namespace gyre::core::cuda
