#pragma once

#include <vector>

#include "work/kind.hpp"

namespace gyre::core {

/// Finds the entry of each operand that goes with an entry of a batch.
class BatchMap {
 public:
  /// A run of axes along which an operand is not broadcast. It adds `entry / divisor % size * stride`.
  struct Span {
    int64_t divisor, size, stride;
  };

  explicit BatchMap(const Batch& batch);

  bool hasAxes() const { return hasAxes_; }
  int64_t size() const { return size_; }
  /// How many entries go with that many of the leading axis.
  int64_t entries(int64_t leading) const { return hasAxes_ ? leading * perLane_ : 1; }
  bool isShared(size_t operand) const { return operands_[operand].spans.empty(); }
  bool isWhole(size_t operand) const { return operands_[operand].whole; }
  const std::vector<Span>& spans(size_t operand) const { return operands_[operand].spans; }

  int64_t entryOf(size_t operand, int64_t entry) const {
    if (isWhole(operand)) return entry;
    return isShared(operand) ? 0 : broadcastEntry(operand, entry);
  }

 private:
  struct Operand {
    bool whole = true;
    std::vector<Span> spans;
  };

  int64_t broadcastEntry(size_t operand, int64_t entry) const;

  bool hasAxes_;
  int64_t size_ = 1;
  int64_t perLane_ = 1;
  std::vector<Operand> operands_;
};

}  // namespace gyre::core
