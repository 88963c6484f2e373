#include "runtime/host_outputs.hpp"

namespace gyre::core {

HostOutputs::HostOutputs(const Plan& plan) : plan_(plan), collected_(plan.outputs.size()) {
  for (const Port& port : plan.outputs) {
    views_.push_back({port.type});
    if (port.tapes) views_.back().type.shape = *port.tapes + Shape{0} + port.type.shape;
  }
}

void HostOutputs::setRows(size_t index, int64_t length) {
  Shape& shape = views_[index].type.shape;
  shape[plan_.outputs[index].tapes->size()] = length;
  checkSizes("whileLoop", shape);
}

std::byte* HostOutputs::reserveRows(size_t index, int64_t length) {
  setRows(index, length);
  TensorView& view = views_[index];
  Buffer& buffer = collected_[index];
  if (buffer.data() == nullptr || buffer.size() < view.type.bytes()) {
    buffer = Buffer();
    try {
      buffer = Buffer(view.type.bytes());
    } catch (const Error& error) {
      fail(error.code(), "whileLoop: no room for the collected ", view.type, "; ", error.what());
    }
  }
  view.data = buffer.data();
  return buffer.data();
}

}  // namespace gyre::core
