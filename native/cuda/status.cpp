#include "cuda/status.hpp"

#include "runtime/failures.hpp"

namespace gyre::core::cuda {
namespace {

[[noreturn]] void failAs(const Work& work, const Status& status) {
  const auto index = static_cast<int32_t>(status.firstFailed);
  if (const auto* gather = std::get_if<GatherWork>(&work)) failIndex(*gather, index);
  if (const auto* scatter = std::get_if<ScatterWork>(&work)) failIndex(*scatter, index);
  if (const auto* check = std::get_if<CheckWork>(&work)) {
    failCheck(*check, reinterpret_cast<const std::byte*>(status.shown));
  }
  if (std::holds_alternative<AddToTapeWork>(work) || std::holds_alternative<ReadTapeWork>(work))
    failTapeAccess();
  failInternally(descriptionOf(work), " recorded a failure that has no message");
}

[[noreturn]] void failAs(const Unit& unit, const Status& status) {
  const Word bits = status.shown[1] << 32 | static_cast<uint32_t>(status.shown[0]);
  alignas(Word) std::byte shown[sizeof bits];
  std::memcpy(shown, &bits, sizeof bits);
  try {
    failAt(unit.sites.at(static_cast<uint32_t>(status.firstFailed)), shown);
  } catch (const Error& error) {
    throw RecordedError(error.code(), error.what());
  }
}

}  // namespace

void StatusRecord::reset(const TapeStore& store) {
  Status fresh{};
  fresh.store = store;
  gpu_.upload(data(), &fresh, sizeof fresh);
}

const Status& StatusRecord::await() {
  gpu_.download(&status_, data(), sizeof status_);
  gpu_.synchronise();
  if (status_.failure != 0) raiseFailure();
  return status_;
}

void StatusRecord::raiseFailure() const {
  const size_t index = static_cast<uint32_t>(status_.failure) - 1;
  // Collecting the outputs counts as a step past the end.
  if (index >= plan_.steps.size()) failTapeAccess();
  const Step& step = plan_.steps[index];
  if (step.unit) failAs(plan_.units[*step.unit], status_);
  try {
    failAs(std::get<Task>(step.action).work, status_);
  } catch (const Error& error) {
    throw RecordedError(error.code(), messageIn(step, error));
  }
}

}  // namespace gyre::core::cuda
