#include "driver/function.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/cold.hpp"
#include "base/function_ref.hpp"
#include "driver/compile.hpp"
#include "graph/structure.hpp"

namespace gyre::core {
namespace {

constexpr size_t kMostPrograms = 8;

/// Runs that are kept for their memory, which is warm. The latest is last.
///
/// No run is destroyed under its lock: that takes the device's, and a device that is short of memory empties
/// the pool while it holds its own.
class IdleRuns {
 public:
  static IdleRuns& instance() {
    // Never destroyed, as functions with static lifetimes use it to the last.
    static auto* const pool = [] {
      addMemoryReleaser([] { instance().dropIf([](const Run&) { return true; }); });
      return new IdleRuns;
    }();
    return *pool;
  }

  std::unique_ptr<Run> take(const Program& program) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(runs_.rbegin(), runs_.rend(),
                                    [&](const auto& run) { return &run->program() == &program; });
    if (found == runs_.rend()) return nullptr;
    std::unique_ptr<Run> run = std::move(*found);
    runs_.erase(std::next(found).base());
    return run;
  }

  /// The latest run is kept however large it is, as it is the likeliest to be wanted again.
  void put(std::unique_ptr<Run> run) {
    constexpr uint64_t kMostBytes = uint64_t{64} << 20;
    Dropped dropped;
    const std::lock_guard lock(mutex_);
    uint64_t bytes = 0;
    auto kept = runs_.end();
    while (kept != runs_.begin() && static_cast<size_t>(runs_.end() - kept) + 1 < kMostRuns &&
           (bytes += (*std::prev(kept))->peakBytes()) <= kMostBytes) {
      --kept;
    }
    std::move(runs_.begin(), kept, dropped.begin());
    runs_.erase(runs_.begin(), kept);
    runs_.push_back(std::move(run));
  }

  void dropIf(FunctionRef<bool(const Run&)> unwanted) {
    Dropped dropped;
    const std::lock_guard lock(mutex_);
    for (size_t index = 0; index < runs_.size(); ++index) {
      if (unwanted(*runs_[index])) dropped[index] = std::move(runs_[index]);
    }
    std::erase(runs_, nullptr);
  }

 private:
  static constexpr size_t kMostRuns = 64;
  /// It needs no memory, which may be what is lacking.
  using Dropped = std::array<std::unique_ptr<Run>, kMostRuns>;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Run>> runs_;
};

bool takesShapes(const Program& program, const std::vector<Shape>& shapes) {
  const std::vector<Port>& inputs = program.plan.inputs;
  return std::equal(inputs.begin(), inputs.end(), shapes.begin(), shapes.end(),
                    [](const Port& input, const Shape& shape) { return input.type.shape == shape; });
}

void dropRunsOf(const Program& program) {
  IdleRuns::instance().dropIf([&](const Run& run) { return &run.program() == &program; });
}

}  // namespace

void fillInput(Run& run, const Graph& graph, size_t index, const TensorView& argument) {
  const DType dtype = run.program().plan.inputs[index].type.dtype;
  convertExactly(describeInput(graph, index), argument, dtype, run.input(index));
}

bool hasEmits(const Graph& graph) {
  bool found = false;
  forEachIn(graph, kRoot, [&](const Node& node) { found |= node.kind() == OpKind::emit; });
  return found;
}

Function::Function(std::shared_ptr<const Graph> graph, std::shared_ptr<const Device> device, Variant variant)
    : graph_(std::move(graph)), device_(std::move(device)), variant_(variant) {}

Function::~Function() { clear(); }

std::shared_ptr<const Program> Function::program(const std::vector<Shape>& inputShapes) {
  const auto found = std::find_if(programs_.begin(), programs_.end(),
                                  [&](const auto& program) { return takesShapes(*program, inputShapes); });
  if (found != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, found);
    return programs_.front();
  }
  // Tables that plans keep alive are not in the FFT's cache, so old plans go before a new one is made.
  while (programs_.size() >= kMostPrograms) {
    dropRunsOf(*programs_.back());
    programs_.pop_back();
  }
  auto program = compilation(inputShapes)->finish();
  programs_.push_front(program);
  return program;
}

bool Function::hasProgram(const std::vector<Shape>& inputShapes) const {
  return std::any_of(programs_.begin(), programs_.end(),
                     [&](const auto& program) { return takesShapes(*program, inputShapes); });
}

GYRE_COLD std::shared_ptr<Compilation> Function::compilation(const std::vector<Shape>& inputShapes) {
  std::erase_if(compilations_, [](const auto& each) { return each.expired(); });
  for (const auto& each : compilations_) {
    if (auto pending = each.lock(); pending->inputShapes() == inputShapes) return pending;
  }
  auto begun = std::make_shared<Compilation>(*graph_, inputShapes, device_, variant_);
  compilations_.push_back(begun);
  return begun;
}

std::unique_ptr<Run> Function::acquire(const std::vector<Shape>& inputShapes) {
  std::shared_ptr<const Program> wanted = program(inputShapes);
  std::unique_ptr<Run> idle = IdleRuns::instance().take(*wanted);
  return idle ? std::move(idle) : std::make_unique<Run>(std::move(wanted));
}

void Function::release(std::unique_ptr<Run> run) {
  const auto isItsProgram = [&](const auto& program) { return program.get() == &run->program(); };
  if (!run || std::none_of(programs_.begin(), programs_.end(), isItsProgram)) return;
  run->cancel();
  run->setProfileClock(nullptr);
  IdleRuns::instance().put(std::move(run));
}

void Function::clear() {
  for (const auto& program : programs_) dropRunsOf(*program);
  programs_.clear();
}

std::vector<Tensor> Function::call(const std::vector<TensorView>& inputs) {
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const TensorView& input : inputs) shapes.push_back(input.type.shape);
  std::unique_ptr<Run> run = acquire(shapes);
  const Plan& plan = run->program().plan;
  for (size_t index = 0; index < inputs.size(); ++index) fillInput(*run, *graph_, index, inputs[index]);
  run->complete();
  std::vector<Tensor> outputs;
  for (size_t index = 0; index < plan.outputs.size(); ++index) outputs.emplace_back(run->output(index));
  release(std::move(run));
  return outputs;
}

}  // namespace gyre::core
