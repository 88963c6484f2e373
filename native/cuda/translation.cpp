#include "cuda/translation.hpp"

#include "cuda/host_step.hpp"
#include "cuda/routine_step.hpp"
#include "runtime/failures.hpp"
#include "work/gpu_work.hpp"

namespace gyre::core::cuda {
namespace {

StepPtr translate(const Task& task, Translation& translation) {
  const Site site{task, translation.source};
  return std::visit(
      [&]<class W>(const W& work) {
        if constexpr (std::is_same_v<W, NewTapesWork> || std::is_base_of_v<TapeAccess, W>) {
          if (!translation.tapeKernels) translation.tapeKernels.emplace(translation.plan, site.source);
        }
        if constexpr (std::is_same_v<W, NewTapesWork>) {
          translation.tapeCount += work.count;
          if (translation.tapeCount >= kMaxElements)
            fail(ErrorCode::limit, "a run cannot hold more than 2^31 tapes");
          return makeStep(work, site, translation.tapeCount - work.count);
        } else if constexpr (kHasGpuStep<W>) {
          if (hasGpuStep(task.work)) return makeStep(work, site);
        }
        return makeHostStep(task, cpu::StandaloneStep(task.work));
      },
      task.work);
}

std::vector<bool> writtenSlotsOf(const Plan& plan) {
  std::vector<bool> isWritten(plan.slots.size());
  for (const Step& step : plan.steps) {
    const auto* task = std::get_if<Task>(&step.action);
    if (task == nullptr) continue;
    for (const Address& output : task->outputs) isWritten[output.slot] = true;
    const auto* transform = std::get_if<fft::Problem>(&task->work);
    if (transform != nullptr && transform->kind == fft::Kind::realInverse && task->mayDestroyInput)
      isWritten[task->inputs[0].slot] = true;
  }
  return isWritten;
}

Places placesNowhere(const Plan& plan) {
  // Offsets may be added to it, which null does not allow.
  const auto nowhere = reinterpret_cast<Pointer>(DeviceBuffer::kAlignment);
  return {std::vector(plan.slots.size(), nowhere), nowhere, nowhere, nowhere, nowhere, nowhere, nowhere};
}

}  // namespace

Translation::Translation(const Plan& plan, bool blockLoops)
    : plan(plan), steps(plan.steps.size()), isWritten(writtenSlotsOf(plan)), nowhere(placesNowhere(plan)) {
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step& step = plan.steps[index];
    const auto* task = std::get_if<Task>(&step.action);
    if (std::holds_alternative<SkipIfSame>(step.action)) memos.emplace(index, memos.size());
    if (task == nullptr && !step.unit) continue;
    try {
      steps[index] = step.unit ? makeRoutineStep(plan, index, source) : translate(*task, *this);
    } catch (const Error& error) {
      if (task == nullptr) throw;
      failToLoad(plan, step, error);
    }
    if (steps[index]->buckets.empty())
      steps[index]->buckets = {task != nullptr ? laneCapacityOf(task->work) : 1};
    scratchBytes = std::max(scratchBytes, steps[index]->scratchBytes);
    if (task == nullptr) index = std::get<LoopBegin>(step.action).end;
  }
  const bool collects =
      std::ranges::any_of(plan.outputs, [](const Port& port) { return port.tapes.has_value(); });
  if (collects && !tapeKernels) tapeKernels.emplace(plan, source);
  chooseLoopForms(*this, blockLoops);
}

std::vector<std::string> Translation::notes(bool graphs) const {
  std::vector<std::string> notes;
  for (const StepPtr& step : steps) notes.push_back(step ? step->note : "");
  for (const auto& [begin, loop] : loops) {
    const std::optional<std::string> reason = graphs ? loop.whyNoGraph : "graphs are turned off";
    notes[begin] = reason ? "driven by the host, because " + *reason : "CUDA graph, if the driver accepts it";
  }
  for (const auto& [begin, loop] : loops) {
    if (!loop.kernel) continue;
    for (size_t step = begin; step < loop.end; ++step) {
      if (!notes[step].empty()) notes[step] = "part of that kernel";
    }
    notes[begin] = text("CUDA kernel that makes the trips, on ",
                        loop.blocks > 1 ? "a block for each lane" : "one block");
  }
  return notes;
}

void Translation::enqueue(size_t step, int64_t bucket, const Places& places, Word launch, Launcher launcher,
                          const Host* host) const {
  static const Task kNest{};
  const auto* own = std::get_if<Task>(&plan.steps[step].action);
  const Task& task = own != nullptr ? *own : kNest;
  std::vector<Pointer> operands;
  operands.reserve(task.inputs.size() + task.outputs.size());
  for (const Address& address : task.inputs) operands.push_back(places.at(address));
  for (const Address& address : task.outputs) operands.push_back(places.at(address));
  steps[step]->enqueue({launcher,
                        host,
                        places,
                        operands.data(),
                        operands.data() + task.inputs.size(),
                        places.at(task.lanes),
                        steps[step]->buckets.back(),
                        bucket,
                        places.scratch,
                        {places.status, launch}});
}

void Translation::rehearse(size_t step, Launcher launcher) const {
  enqueue(step, steps[step]->buckets[0], nowhere, 0, launcher, nullptr);
}

LoopArguments Translation::loopArguments(size_t begin, const Places& places) const {
  const auto& loop = std::get<LoopBegin>(plan.steps[begin].action);
  const LoopForm& form = loops.at(begin);
  return {.status = places.status,
          .record = places.status + StatusRecord::bytesFor(form.number),
          .limit = places.at(loop.limit),
          .counter = places.at(loop.counter),
          .go = places.at(loop.go),
          .position = begin + 1,
          .stride = 1,
          .tapeEntries = form.tapeNeed.entries,
          .tapeBytes = form.tapeNeed.bytes,
          .isBounded = loop.bounded,
          .pauses = form.pauses};
}

MemoArguments Translation::memoArguments(size_t step, const Places& places) const {
  MemoArguments arguments{.memo = places.memos + memos.at(step) * sizeof(Memo)};
  for (const Address& key : std::get<SkipIfSame>(plan.steps[step].action).keys)
    arguments.keys[arguments.count++] = places.at(key);
  return arguments;
}

}  // namespace gyre::core::cuda
