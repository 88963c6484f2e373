// What the GPU makes of each Work: something that queues it on the stream, or into a graph that is captured.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "cuda/backend.hpp"
#include "cuda/places.hpp"
#include "cuda/status.hpp"
#include "plan/plan.hpp"

namespace gyre::core::cuda {

/// About as many threads as a large GPU runs at once. It shapes the work, but is not read from the device, so
/// that a sum has the same order on all of them.
inline constexpr int64_t kBusyThreads = 1 << 17;

constexpr int64_t divideUp(int64_t a, int64_t b) { return (a + b - 1) / b; }

struct Launch {
  KernelId kernel;
  int64_t blocks;
  std::span<const std::byte> arguments;
};
using Launcher = FunctionRef<void(const Launch&)>;

/// What only the steps that need a library or the host use.
struct Host {
  Backend& backend;
  StatusRecord& status;
  const Listeners& listeners;
};

struct Call {
  Launcher launcher;
  const Host* host;  ///< null while launches are only recorded
  const Places& places;
  const Pointer* inputs;
  const Pointer* outputs;
  Pointer lanes;  ///< null if the task has no lane count
  int64_t leading;
  int64_t bucket;  ///< the least of the step's buckets that holds the live lanes
  Pointer scratch;
  Reporter reporter;

  Backend& backend() const { return host->backend; }

  /// `total` items, of which the lane count leaves its share.
  Extent extent(int64_t total) const {
    return lanes && leading != 0 ? Extent{lanes, leading, total / leading} : Extent{nullptr, 1, total};
  }
  /// The lane count. This waits for the device, so it cannot be captured.
  int64_t awaitLanes() const {
    return lanes ? std::clamp<int64_t>(host->status.read<int32_t>(lanes), 0, leading) : leading;
  }

  template <class Arguments>
  void launch(KernelId kernel, const Arguments& arguments) const {
    launch(kernel, blocksFor(arguments.extent.leading * arguments.extent.perLane), arguments);
  }
  template <class Arguments>
  void launch(KernelId kernel, int64_t blocks, const Arguments& arguments) const {
    if (blocks != 0) launcher({kernel, blocks, std::as_bytes(std::span(&arguments, 1))});
  }

  /// Enough to fill any GPU several times over. Threads take further items in turn.
  static int64_t blocksFor(int64_t items) { return std::min<int64_t>(divideUp(items, kBlockThreads), 8192); }
};

/// The most that one launch can add to the tapes.
struct TapeNeed {
  uint64_t entries = 0, bytes = 0;
  const TapeAccess* work = nullptr;
};

struct Site;

class GpuStep {
 public:
  virtual ~GpuStep() = default;
  virtual void enqueue(const Call& call) const = 0;
  /// Makes all that `enqueue` would make on first use, so that it can be captured.
  virtual void prepare(Backend& /*backend*/, CaptureNeeds& /*needs*/) const {}

  std::string note = "CUDA kernel";
  /// If not, `enqueue` only launches the module's kernels.
  bool usesLibrary = false;
  /// It holds a loop, and stops once the time is up. It goes on when it is launched again.
  bool pauses = false;
  /// Why it cannot be part of a graph, if it cannot.
  std::optional<std::string> whyNoGraph;
  uint64_t scratchBytes = 0;
  TapeNeed tapeNeed;
  /// A library's batch is fixed when it is queued, so it takes one of these numbers of lanes. They rise to
  /// the whole leading axis; a step that follows the lane count by itself has no other.
  std::vector<int64_t> buckets;

 protected:
  /// Powers of two, down to where less work would take a GPU no less time. `elements` is that of all lanes.
  void chooseBuckets(const Site& site, int64_t elements);
  /// Sets a part of the scratch area aside, and gives its offset.
  uint64_t reserve(int64_t bytes) {
    return std::exchange(scratchBytes, scratchBytes + DeviceBuffer::aligned(static_cast<uint64_t>(bytes)));
  }
};

using StepPtr = std::unique_ptr<GpuStep>;

/// What a step is made from. Making one does not touch the GPU.
struct Site {
  const Task& task;
  ModuleSource& source;

  /// The kernel that calls `function<templateArguments>`.
  KernelId kernel(const char* parameterType, const char* function,
                  std::string_view templateArguments = {}) const;
  /// The widest unit, up to 16 bytes, in which runs of `bytes` can be moved between these operands.
  static int64_t unitBytes(int64_t bytes, std::initializer_list<Address> operands);
};

/// The device code's name for a type in memory.
const char* typeName(DType dtype);
/// That of a type's parts, for work that treats them alike. Integers are unsigned, so that they wrap.
const char* partName(DType dtype);
const char* unitName(int64_t bytes);
constexpr int64_t partsOf(DType dtype) { return isComplex(dtype) ? 2 : 1; }
/// In double precision, if it is inexact.
constexpr DType widened(DType dtype) {
  return isComplex(dtype) ? DType::complex128 : isFloat(dtype) ? DType::float64 : dtype;
}
inline int64_t bytesOf(DType dtype) { return static_cast<int64_t>(byteSize(dtype)); }

/// For an operand that is not broadcast.
inline constexpr Broadcast kEachEntry{1, {{1, kMaxElements, 1}}};

int64_t entriesOf(const Batch& batch);
Broadcast broadcastOf(const Batch& batch, size_t operand);
/// For [batch, rows, columns], of which each matrix is read from where `source` says.
TransposeArguments transposition(Pointer from, Pointer to, int64_t batch, int64_t rows, int64_t columns,
                                 const Broadcast& source = kEachEntry);

// One for each kind that `kHasGpuStep` lists.
StepPtr makeStep(const Kernel& kernel, const Site& site);
StepPtr makeStep(const fft::Problem& problem, const Site& site);
StepPtr makeStep(const CopyWork& work, const Site& site);
StepPtr makeStep(const IotaWork& work, const Site& site);
StepPtr makeStep(const PartitionWork& work, const Site& site);
StepPtr makeStep(const CheckWork& work, const Site& site);
StepPtr makeStep(const GatherWork& work, const Site& site);
StepPtr makeStep(const ScatterWork& work, const Site& site);
StepPtr makeStep(const MatmulWork& work, const Site& site);
StepPtr makeStep(const SolveWork& work, const Site& site);
StepPtr makeStep(const LuWork& work, const Site& site);
StepPtr makeStep(const CholeskyWork& work, const Site& site);
StepPtr makeStep(const DeterminantWork& work, const Site& site);
StepPtr makeStep(const TridiagonalWork& work, const Site& site);
StepPtr makeStep(const DecompositionWork& work, const Site& site);
StepPtr makeStep(const CumsumWork& work, const Site& site);
StepPtr makeStep(const ArgExtremeWork& work, const Site& site);
StepPtr makeStep(const OverlapAddWork& work, const Site& site);
StepPtr makeStep(const CumprodWork& work, const Site& site);
StepPtr makeStep(const SortWork& work, const Site& site);
StepPtr makeStep(const ArgsortWork& work, const Site& site);
StepPtr makeStep(const CorrelationWork& work, const Site& site);
StepPtr makeStep(const FilterWork& work, const Site& site);
StepPtr makeStep(const FilterAdjointWork& work, const Site& site);
StepPtr makeStep(const RankFilterWork& work, const Site& site);
StepPtr makeStep(const ResizeWork& work, const Site& site);
StepPtr makeStep(const NewTapesWork& work, const Site& site, int64_t firstHandle);
StepPtr makeStep(const AddToTapeWork& work, const Site& site);
StepPtr makeStep(const ReadTapeWork& work, const Site& site);

}  // namespace gyre::core::cuda
