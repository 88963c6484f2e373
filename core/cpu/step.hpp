// What the CPU makes of each Work but a kernel: an object with everything worked out that can be.
#pragma once

#include <algorithm>
#include <memory>

#include "fft/fft.hpp"
#include "interpreter/runner.hpp"
#include "runtime/device.hpp"
#include "work/work.hpp"

namespace gyre::core::cpu {

class Tapes;

/// What a step may touch besides its operands.
struct RunState {
  Tapes* tapes = nullptr;
  const PrintSink* print = nullptr;
};

struct StepCall : KernelCall {
  const RunState& state;
  /// Set if output 0 lies in a variable whose written parts are tracked.
  const VariableBinding* tracked;

  template <class T>
  const T* input(size_t index) const {
    return reinterpret_cast<const T*>(inputs[index]);
  }
  template <class T>
  T* output() const {
    return reinterpret_cast<T*>(outputs[0]);
  }
};

/// It is immutable, so runs may share it. Its errors leave out the op's name.
class CpuStep {
 public:
  virtual ~CpuStep() = default;
  virtual size_t scratchBytes(size_t /*workers*/) const { return 0; }
  virtual void run(const StepCall& call) const = 0;
};

using StepPtr = std::unique_ptr<const CpuStep>;

StepPtr makeStep(const fft::Problem& problem, fft::Engine engine);
StepPtr makeStep(const CopyWork& work);
StepPtr makeStep(const IotaWork& work);
StepPtr makeStep(const PartitionWork& work);
StepPtr makeStep(const CheckWork& work);
StepPtr makeStep(const PrintWork& work);
StepPtr makeStep(const GatherWork& work);
StepPtr makeStep(const ScatterWork& work);
StepPtr makeStep(const MatmulWork& work);
StepPtr makeStep(const SolveWork& work);
StepPtr makeStep(const CholeskyWork& work);
StepPtr makeStep(const CumsumWork& work);
StepPtr makeStep(const ArgExtremeWork& work);
StepPtr makeStep(const ArgsortWork& work);
StepPtr makeStep(const OverlapAddWork& work);
/// `group` is the place of this step among those that make tapes.
StepPtr makeStep(const NewTapesWork& work, size_t group);
StepPtr makeStep(const AddToTapeWork& work);
StepPtr makeStep(const ReadTapeWork& work);

/// The size of the axis that a lane count limits.
int64_t leadingSize(const Work& work);

/// How much of `total` goes with one entry of the leading axis.
constexpr int64_t perLane(int64_t total, int64_t leading) { return leading == 0 ? 0 : total / leading; }

/// A size for a scratch area, such that the next one is aligned too. It saturates where addresses are narrow.
size_t scratchSize(uint64_t bytes);

/// About this many nanoseconds of work are worth handing to another thread.
inline constexpr int64_t kTaskCost = 1 << 15;

/// Calls `part(begin, end, worker)` on ranges that cover `count` items, each of about `cost` nanoseconds.
void spread(Workers& workers, int64_t count, int64_t cost, FunctionRef<void(int64_t, int64_t, size_t)> part);

/// How many workers `spread` may use on that much work.
size_t workersFor(size_t workers, int64_t count, int64_t cost);

/// Adds `count` elements of one type to as many others. Integers wrap, and booleans are joined by `or`.
using AddElements = void (*)(std::byte* target, const std::byte* source, size_t count);
AddElements adderFor(DType dtype);

}  // namespace gyre::core::cpu
