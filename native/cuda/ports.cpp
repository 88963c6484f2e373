#include "cuda/ports.hpp"

namespace gyre::core::cuda {

Ports::Ports(Backend& backend, const Plan& plan)
    : backend_(backend), plan_(plan), views_(plan), kept_(plan.outputs.size()) {
  for (const Port& port : plan.inputs) inputs_.emplace_back(backend.gpu, port.type.bytes());
  for (const Port& port : plan.outputs)
    outputs_.emplace_back(backend.gpu, port.tapes ? 0 : port.type.bytes());
}

const std::byte* Ports::hostCopyOf(uint32_t slot) {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (plan_.inputs[index].address.slot == slot && !isOnDevice(index)) return input(index);
  }
  return nullptr;
}

void Ports::load(const Places& places) {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    const Port& port = plan_.inputs[index];
    if (isOnDevice(index)) {
      // The plan may overwrite its inputs, and graphs keep their addresses.
      backend_.gpu.copy(places.at(port.address), pointerTo(data_.inputs[index]->address()),
                        port.type.bytes());
    } else {
      inputs_[index].upload(places.at(port.address));
    }
  }
}

void Ports::unload(const Places& places, TapeMemory* tapes) {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const Port& port = plan_.outputs[index];
    views_.pointAt(index, nullptr);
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
