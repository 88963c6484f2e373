#include "cuda/ports.hpp"

namespace gyre::core::cuda {

Ports::Ports(Backend& backend, const Translation& translation)
    : backend_(backend),
      translation_(translation),
      plan_(translation.plan),
      views_(plan_),
      kept_(plan_.outputs.size()) {
  for (const Port& port : plan_.inputs) inputs_.emplace_back(backend.gpu, port.type.bytes());
  for (const Port& port : plan_.outputs)
    outputs_.emplace_back(backend.gpu, port.tapes ? 0 : port.type.bytes());
}

const std::byte* Ports::hostCopyOf(uint32_t slot) {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (plan_.inputs[index].address.slot == slot && !data_.has(index)) return input(index);
  }
  return nullptr;
}

bool Ports::hasOwnSlot(const Port& port) const {
  const Slot& slot = plan_.slots[port.address.slot];
  const auto sharesSlot = [&](const Port& other) {
    return &other != &port && other.address.slot == port.address.slot;
  };
  return slot.kind == Slot::Kind::arena && slot.bytes == port.type.bytes() && !port.tapes &&
         std::ranges::none_of(plan_.inputs, sharesSlot) && std::ranges::none_of(plan_.outputs, sharesSlot);
}

void Ports::load(Places& places) {
  const auto pointAtArena = [&](const Port& port) {
    const Slot& slot = plan_.slots[port.address.slot];
    if (slot.kind == Slot::Kind::arena) places.slots[port.address.slot] = places.arena + slot.offset;
  };
  std::ranges::for_each(plan_.inputs, pointAtArena);
  std::ranges::for_each(plan_.outputs, pointAtArena);

  for (size_t index = 0; index < inputs_.size(); ++index) {
    const Port& port = plan_.inputs[index];
    if (!data_.has(index)) {
      inputs_[index].upload(places.at(port.address));
      continue;
    }
    Pointer array = pointerTo(data_.inputs[index]->address());
    if (canPointAtArrays() && !translation_.isWritten[port.address.slot] &&
        reinterpret_cast<uintptr_t>(array) % kWidestAccess == 0) {
      places.slots[port.address.slot] = array;
    } else {
      backend_.gpu.copy(places.at(port.address), array, port.type.bytes());
    }
  }
  for (size_t index = 0; index < outputs_.size() && data_.keepsOutputs; ++index) {
    const Port& port = plan_.outputs[index];
    if (!canPointAtArrays() || !hasOwnSlot(port)) continue;
    kept_[index] = std::make_shared<OwnArray>(backend_, port.type.bytes());
    places.slots[port.address.slot] = kept_[index]->data();
  }
}

void Ports::unload(const Places& places, TapeMemory* tapes) {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const Port& port = plan_.outputs[index];
    views_.pointAt(index, nullptr);
    if (kept_[index]) continue;
    if (port.tapes) {
      unloadCollected(index, places.at(port.address), *tapes);
    } else if (data_.keepsOutputs) {
      kept_[index] = std::make_shared<OwnArray>(backend_, port.type.bytes());
      backend_.gpu.copy(kept_[index]->data(), places.at(port.address), port.type.bytes());
    } else {
      outputs_[index].download(places.at(port.address));
      views_.pointAt(index, outputs_[index].data());
    }
  }
}

void Ports::unloadCollected(size_t index, Pointer handles, TapeMemory& tapes) {
  const int64_t length = tapes.lengthOf(plan_, index, handles, backend_.buffers);
  views_.setRows(index, length);
  const uint64_t bytes = views_[index].type.bytes();
  auto rows = std::make_shared<OwnArray>(backend_, bytes);
  tapes.readRows(plan_, index, handles, length, rows->data());
  if (data_.keepsOutputs) {
    kept_[index] = std::move(rows);
  } else {
    backend_.gpu.download(views_.reserveRows(index, length), rows->data(), bytes);
  }
}

void Ports::dropOutputs() { std::ranges::fill(kept_, nullptr); }

}  // namespace gyre::core::cuda
