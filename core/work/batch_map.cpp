#include "work/batch_map.hpp"

#include <algorithm>

namespace gyre::core {

BatchMap::BatchMap(const Batch& batch) : hasAxes_(!batch.shape.empty()) {
  for (size_t axis = 1; axis < batch.shape.size(); ++axis) perLane_ *= batch.shape[axis];
  if (hasAxes_) size_ = batch.shape[0] * perLane_;
  // A batch with no axes need not list its operands.
  constexpr size_t kMostUnlisted = 5;
  operands_.resize(std::max(kMostUnlisted, batch.operands.size()));
  for (size_t index = 0; index < batch.operands.size(); ++index) {
    Operand& operand = operands_[index];
    int64_t divisor = 1;
    int64_t stride = 1;
    for (size_t axis = batch.shape.size(); axis-- > 0;) {
      const int64_t size = batch.shape[axis];
      if (batch.operands[index][axis] != size) {
        operand.whole = false;
      } else if (size > 1) {
        Span* last = operand.spans.empty() ? nullptr : &operand.spans.back();
        if (last != nullptr && last->divisor * last->size == divisor) {
          last->size *= size;
        } else {
          operand.spans.push_back({divisor, size, stride});
        }
        stride *= size;
      }
      divisor *= size;
    }
  }
}

int64_t BatchMap::broadcastEntry(size_t operand, int64_t entry) const {
  int64_t found = 0;
  for (const Span& span : spans(operand)) found += entry / span.divisor % span.size * span.stride;
  return found;
}

}  // namespace gyre::core
