#include "cuda/status.hpp"

#include <cstddef>

#include "cuda/backend.hpp"
#include "runtime/failures.hpp"

namespace gyre::core::cuda {
namespace {

Fault faultOf(const Work& work, const Status& status) {
  const auto index = static_cast<int32_t>(status.firstFailed);
  if (const auto* gather = std::get_if<GatherWork>(&work)) return indexFault(*gather, index);
  if (const auto* scatter = std::get_if<ScatterWork>(&work)) return indexFault(*scatter, index);
  if (const auto* check = std::get_if<CheckWork>(&work)) {
    return checkFault(*check, reinterpret_cast<const std::byte*>(status.shown));
  }
  if (std::holds_alternative<AddToTapeWork>(work) || std::holds_alternative<ReadTapeWork>(work))
    failTapeAccess();
  failInternally(descriptionOf(work), " recorded a failure that has no message");
}

Fault faultOf(const Unit& unit, const Status& status) {
  const Word bits = status.shown[1] << 32 | static_cast<uint32_t>(status.shown[0]);
  alignas(Word) std::byte shown[sizeof bits];
  std::memcpy(shown, &bits, sizeof bits);
  return faultAt(unit.sites.at(static_cast<uint32_t>(status.firstFailed)), shown);
}

}  // namespace

void StatusRecord::reset(const TapeStore& store) {
  Status fresh{};
  fresh.store = store;
  gpu_.upload(data(), &fresh, sizeof fresh);
}

void StatusRecord::allowTime(int64_t budget, std::optional<size_t> resumedStep) {
  const Timing timing{.slice = std::clamp<int64_t>(budget - 1, 0, kTimeSlice),
                      .resumesAt = resumedStep ? *resumedStep + 1 : 0};
  gpu_.upload(data() + offsetof(Status, timing), &timing, sizeof timing);
}

std::optional<size_t> StatusRecord::awaitPause(int64_t& budget) {
  // A guess at what a launch and a wait take.
  constexpr int64_t kRoundTrip = 10'000;
  const Timing& timing = await().timing;
  budget -= kRoundTrip + std::max<int64_t>(static_cast<int64_t>(timing.latest - timing.started), 0);
  return timing.pausedAt == 0 ? std::nullopt : std::optional<size_t>(timing.pausedAt - 1);
}

LoopRecord StatusRecord::loop(size_t number) const {
  LoopRecord record{};
  std::memcpy(&record, fetchedWords_.data() + bytesFor(number) / sizeof(Word), sizeof record);
  return record;
}

void StatusRecord::setLoop(size_t number, const LoopRecord& record) {
  gpu_.upload(data() + bytesFor(number), &record, sizeof record);
}

const Status& StatusRecord::await() {
  gpu_.download(fetchedWords_.data(), data(), memory_.size());
  gpu_.synchronise();
  std::memcpy(&status_, fetchedWords_.data(), sizeof status_);
  if (status_.failure != 0) raiseFailure();
  return status_;
}

void StatusRecord::raiseFailure() const {
  const size_t index = static_cast<uint32_t>(status_.failure) - 1;
  // Collecting the outputs counts as a step past the end.
  if (index >= plan_.steps.size()) failTapeAccess();
  const Step& step = plan_.steps[index];
  if (step.unit) throw RecordedError(faultOf(plan_.units[*step.unit], status_));
  RecordedError error(faultOf(std::get<Task>(step.action).work, status_));
  nameOp(step, error);
  error.step = index;
  // It may come to light after the last step, where the executor does not see it.
  if (!step.origins.empty()) error.locateAt(step.origins[0].line);
  throw std::move(error);
}

}  // namespace gyre::core::cuda
