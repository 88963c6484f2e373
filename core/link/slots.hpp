// How linked code reaches a plan's slots. One that is small, and only ever accessed at constant addresses, is
// kept in registers, and goes back to memory when the routine leaves.
#pragma once

#include <map>
#include <set>

#include "code/builder.hpp"
#include "plan/plan.hpp"

namespace gyre::core::code {

/// A routine's memories, in order.
std::vector<Address> memoriesOf(const Task& task);

class Slots {
 public:
  /// `swapped` says for each slot whether it may lie elsewhere than at its offset in the arena.
  Slots(const Plan& plan, const std::vector<bool>& swapped, Builder& code)
      : plan_(plan), swapped_(swapped), code_(code) {}

  // A nest first notes all that its steps do, and then calls `enter`.
  void noteInlined(const Task& task);
  void noteCalled(const Task& task);
  void noteScalar(Address address, Kind kind, bool writes);
  void noteSwap(const Swap& swap);
  void enter();
  /// Writes back the registers of the slots that are needed at this time.
  void leave(size_t time);

  /// Writes a step's routine where the builder stands. Its sites are added to `sites`, and a failure also
  /// leaves `trail`.
  void copy(size_t step, std::vector<FailureSite>& sites, const std::vector<Pick>& trail = {});
  Id read(Address address, Kind kind);
  void write(Address address, Id value);
  void swap(const Swap& swap);
  /// While `inside` runs, this slot is known to hold `value`.
  void withKnown(uint32_t slot, Id value, FunctionRef<void()> inside);

 private:
  struct Use {
    std::optional<Kind> kind;
    bool isWritten = false;
    bool needsMemory = false;
    /// Stores begin and end at these elements. Each stretch between two of them is one local.
    std::set<int32_t> borders;
    std::map<int32_t, int32_t> locals;  ///< by first element
  };

  void note(Address address, const Statement& access, bool isConstant);
  Id baseOf(uint32_t slot);
  Place entryInTable(uint32_t slot);
  /// The statement's pointer rests on `baseOf` the slot.
  Id access(Address address, Statement statement, bool isConstant);
  Id accessRegisters(const Use& use, const Statement& statement);
  Place placeOf(uint32_t slot, int64_t offset);
  bool isInArena(uint32_t slot) const {
    return plan_.slots[slot].kind == Slot::Kind::arena && !swapped_[slot];
  }

  const Plan& plan_;
  const std::vector<bool>& swapped_;
  Builder& code_;
  std::map<uint32_t, Use> uses_;
  std::map<uint32_t, Id> known_;
};

}  // namespace gyre::core::code
