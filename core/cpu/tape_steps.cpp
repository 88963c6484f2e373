#include <cstring>

#include "cpu/step.hpp"
#include "cpu/tapes.hpp"
#include "interpreter/short_moves.hpp"
#include "runtime/failures.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cpu {
namespace {

class NewTapesStep final : public CpuStep {
 public:
  explicit NewTapesStep(size_t group) : group_(group) {}
  bool runsWithoutLanes() const override { return true; }
  void run(const StepCall& call) const override { call.state.tapes->renew(group_, call.output<int32_t>()); }

 private:
  size_t group_;
};

class TapeStep : public CpuStep {
 protected:
  struct Place {
    int32_t handle, index;
  };

  explicit TapeStep(const TapeAccess& work) : work_(work), batch_(work.batch), rowBytes_(work.rowBytes()) {}

  Place placeOf(const StepCall& call, int64_t entry) const {
    return {call.input<int32_t>(0)[batch_.entryOf(0, entry)],
            call.input<int32_t>(1)[batch_.entryOf(1, entry)]};
  }

  TapeAccess work_;
  BatchMap batch_;
  size_t rowBytes_;
};

class AddToTapeStep final : public TapeStep {
 public:
  explicit AddToTapeStep(const AddToTapeWork& work)
      : TapeStep(work), add_(work.replaces ? nullptr : adderFor(work.dtype)) {}

  void run(const StepCall& call) const override {
    const int64_t entries = batch_.entries(call.leading);
    for (int64_t entry = 0; entry < entries; ++entry) {
      const auto [handle, index] = placeOf(call, entry);
      Tape& tape = call.state.tapes->open(work_, handle, index);
      const std::byte* row = call.inputs[2] + static_cast<size_t>(batch_.entryOf(2, entry)) * rowBytes_;
      if (index >= tape.length()) {
        moveBytes(tape.append(), row, rowBytes_);
      } else if (add_ == nullptr) {
        moveBytes(tape.row(static_cast<uint32_t>(index)), row, rowBytes_);
      } else {
        add_(tape.row(static_cast<uint32_t>(index)), row, static_cast<size_t>(work_.rowElements));
      }
    }
  }

 private:
  AddElements add_;
};

class ReadTapeStep final : public TapeStep {
 public:
  explicit ReadTapeStep(const ReadTapeWork& work) : TapeStep(work) {}

  void run(const StepCall& call) const override {
    const int64_t entries = batch_.entries(call.leading);
    std::byte* row = call.outputs[0];
    for (int64_t entry = 0; entry < entries; ++entry, row += rowBytes_) {
      const auto [handle, index] = placeOf(call, entry);
      const Tape& tape = call.state.tapes->checked(work_, handle, index);
      if (index < tape.length()) {
        moveBytes(row, tape.row(static_cast<uint32_t>(index)), rowBytes_);
      } else {
        std::memset(row, 0, rowBytes_);
      }
    }
  }
};

}  // namespace

StepPtr makeStep(const NewTapesWork& /*work*/, size_t group) { return std::make_unique<NewTapesStep>(group); }
StepPtr makeStep(const AddToTapeWork& work) { return std::make_unique<AddToTapeStep>(work); }
StepPtr makeStep(const ReadTapeWork& work) { return std::make_unique<ReadTapeStep>(work); }

}  // namespace gyre::core::cpu
