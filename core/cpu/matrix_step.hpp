// What the steps on batches of matrices share: how they divide the batch, the workers and the scratch area.
#pragma once

#include "cpu/step.hpp"
#include "cpu/triangular.hpp"
#include "work/batch_map.hpp"

namespace gyre::core::cpu {

/// What a range of the batch may use.
struct MatrixRoom {
  std::byte* own;
  std::byte* products;
  size_t workerBytes;
  Workers& workers;

  template <class T>
  Blocked<T> blocked() const {
    return {products, workerBytes, workers};
  }
};

class MatrixStep : public CpuStep {
 public:
  size_t scratchBytes(size_t workers) const final;
  void run(const StepCall& call) const final;

 protected:
  struct Needs {
    uint64_t ownBytes = 0;
    size_t productBytes = 0;
    int64_t cost = 1;  ///< of an entry, in nanoseconds
    /// The workers share each product, and not the batch.
    bool oneAtATime = false;
  };

  MatrixStep(const Batch& batch, Needs needs);
  virtual void runRange(const StepCall& call, int64_t begin, int64_t end, const MatrixRoom& room) const = 0;

  /// An entry's part of an input that has `bytes` for each of its own.
  const std::byte* inputOf(const StepCall& call, size_t input, int64_t entry, size_t bytes) const {
    return call.inputs[input] + static_cast<size_t>(batch_.entryOf(input, entry)) * bytes;
  }

  BatchMap batch_;

 private:
  Needs needs_;
  size_t ownBytes_;
};

}  // namespace gyre::core::cpu
