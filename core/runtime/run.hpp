// One run of a program, which can stop after any step and go on later.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "graph/graph.hpp"
#include "runtime/device.hpp"

namespace gyre::core {

class Executor;

/// A graph, specialised to its inputs' shapes, planned and loaded on a device.
struct Program {
  Program(Plan plan, std::vector<VariablePtr> variables, std::shared_ptr<const Device> device);
  std::string explain() const;

  std::shared_ptr<const Device> device;
  std::vector<VariablePtr> variables;
  Plan plan;
  std::unique_ptr<const Executable> executable;
};

/// How far the outermost running loop has come.
struct Progress {
  int64_t trips = 0;
  std::optional<int64_t> totalTrips;  ///< if the loop has a count and cannot end sooner
};

struct StepProfile {
  std::vector<const char*> ops;
  int64_t runs = 0;
  int64_t elements = 0;  ///< over all its runs, counting live lanes only
  double seconds = 0;
  std::vector<LinePtr> lines;
};

/// Fill the inputs, `start`, then `advance` until it says that the run is done. It can be started again, and
/// then allocates nothing. A run that throws, is cancelled or is destroyed leaves every variable as it was.
class Run {
 public:
  explicit Run(std::shared_ptr<const Program> program);
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Program& program() const { return *program_; }
  /// Packed data of the type in `program().plan.inputs`, at a fixed address. Fill it before each start.
  std::byte* input(size_t index) { return session_->input(index); }
  /// By default, lines go to standard output.
  void setPrintSink(PrintSink sink) { listeners_.print = std::move(sink); }
  /// It hears nothing unless the program is of a Variant that emits.
  void setEmitSink(EmitSink sink) { listeners_.emit = std::move(sink); }
  /// Times each step of later runs by `clock`, which gives seconds. Null stops that.
  void setProfileClock(double (*clock)()) { clock_ = clock; }

  /// A `value` error if it writes a variable that another run holds. A run that only reads one that another
  /// is writing sees the committed value.
  void start(const DeviceData& data = {});
  /// The budget for a caller that would choose `usual`, and has so many seconds. A device that measures its
  /// own time gets the same from all callers.
  int64_t budgetFor(int64_t usual, double seconds = HUGE_VAL) const;
  /// Does about `budget` units of work, each about a nanosecond or a few, and always some. True once the run
  /// is done and its variables are committed.
  bool advance(int64_t budget);
  /// As `advance`, but a run that is done holds its variables, unchanged, until `commit` or `cancel`.
  /// Whatever could still fail the call, such as copying the outputs, belongs in between.
  bool compute(int64_t budget);
  /// Only after `compute` has said that the run is done. A `value` error, which cancels the run, if another
  /// run is reading a variable that this one wrote.
  void commit();
  /// `start`, then `advance` to the end.
  void complete();
  void cancel();

  Progress progress() const;
  /// Valid once the run is done, until an input is next written.
  const TensorView& output(size_t index) { return session_->output(index); }
  /// Null unless it was kept on the device. It can be taken once.
  DeviceMemoryPtr takeOutput(size_t index) { return session_->takeOutput(index); }
  /// One entry for each step that does work.
  std::vector<StepProfile> profile() const;
  uint64_t peakBytes() const { return session_->peakBytes(); }

 private:
  bool writes(size_t variable) const;
  void checkStarted() const;
  void reserveVariable(size_t index);
  VariableBinding bind(size_t index);
  void release(bool commit);

  std::shared_ptr<const Program> program_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<Executor> executor_;
  std::vector<VariableBinding> bindings_;
  struct ReservedReplica {
    std::shared_ptr<Replica> replica;  ///< null if the device works in the host's memory
    std::shared_ptr<const void> room;
  };
  std::vector<ReservedReplica> replicas_;
  Listeners listeners_;
  double (*clock_)() = nullptr;
  /// It holds the first so many variables. In wasm a stack overflow can cut `start` or `cancel` short without
  /// unwinding, and the next `cancel` must let go of exactly the rest.
  size_t held_ = 0;
  bool running_ = false;
};

}  // namespace gyre::core
