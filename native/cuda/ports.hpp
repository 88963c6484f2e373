// Moves a run's inputs to where its plan wants them, and its outputs to where its caller does.
#pragma once

#include <deque>

#include "cuda/arrays.hpp"
#include "cuda/host_buffer.hpp"
#include "cuda/translation.hpp"
#include "runtime/host_outputs.hpp"

namespace gyre::core::cuda {

class Ports {
 public:
  Ports(Backend& backend, const Translation& translation);

  // These need no turn.
  std::byte* input(size_t index) { return inputs_[index].data(); }
  void use(const DeviceData& data) { data_ = data; }
  void dropInputs() { data_.inputs.clear(); }
  const TensorView& output(size_t index) const { return views_[index]; }
  DeviceMemoryPtr takeOutput(size_t index) { return std::move(kept_[index]); }
  /// Null unless the host has the bytes that an input's slot began with.
  const std::byte* hostCopyOf(uint32_t slot);

  /// Where no graph or table keeps the addresses, it points the slots at the arrays themselves, and copies
  /// none.
  void load(Places& places);
  /// Queues the copies. The outputs are there after the next wait.
  void unload(const Places& places, TapeMemory* tapes);
  void dropOutputs();

 private:
  void unloadCollected(size_t index, Pointer handles, TapeMemory& tapes);
  bool canPointAtArrays() const { return translation_.loops.empty() && plan_.units.empty(); }
  /// Whether it fills a slot that no other port has.
  bool hasOwnSlot(const Port& port) const;

  Backend& backend_;
  const Translation& translation_;
  const Plan& plan_;
  std::deque<HostBuffer> inputs_, outputs_;
  HostOutputs views_;
  DeviceData data_;
  std::vector<std::shared_ptr<OwnArray>> kept_;
};

}  // namespace gyre::core::cuda
