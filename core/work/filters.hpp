// Linear filters along the last axis of a batch of signals. All operands have one inexact type.
#pragma once

#include "work/kind.hpp"

namespace gyre::core {

/// Sections in series, each in transposed direct form II. With `z[order]` taken as 0, a sample `x` becomes
///
///     y = b[0] x + z[0],    and then    z[k] = (b[k + 1] x + z[k + 1]) - a[k + 1] y
///
/// in just that order and without contraction, so that a signal may be cut anywhere. A signal is [batch,
/// length], a state [batch, sections, order] and the coefficients [batch, sections, width]: each section's
/// `b`, and then its `a` from `a[1]` on. Every input broadcasts along the batch.
struct Cascade {
  DType dtype = DType::float32;
  Batch batch;
  int64_t length = 1, sections = 1, order = 1;  ///< none is 0
  /// If not, there is one section, and it has no `a`.
  bool recursive = true;
  /// The checkpoints [batch, blocks, sections, order] are the states before each block of this many samples.
  int64_t blockLength = 1;

  int64_t width() const { return order + 1 + (recursive ? order : 0); }
  int64_t blocks() const { return (length + blockLength - 1) / blockLength; }
  std::optional<int64_t> leadingSize() const { return batch.leadingSize(); }
  double sampleCost() const {
    return (recursive ? kMultiplicationCost : kMultiplicationCost / 4) *
           static_cast<double>(sections * width());
  }
};

/// From the coefficients, the first state and the signal, gives the filtered signal and the last state.
struct FilterWork : Cascade {
  /// It gives the checkpoints too. Only a recursive filter does.
  bool saves = false;

  double elementCost() const { return kMoveCost + sampleCost(); }
  std::string description() const { return text("filter, ", sections, " of order ", order); }
};

/// The reverse derivative of a recursive FilterWork, with nothing conjugated. The inputs are the
/// coefficients, the cotangents of the last state and of the filtered signal, and if `byCoefficients` the
/// signal and the checkpoints. It gives, for each entry of the batch, the cotangents of the first state, of
/// the signal if `bySignal`, and of the coefficients if `byCoefficients`.
struct FilterAdjointWork : Cascade {
  bool bySignal = true, byCoefficients = true;

  double elementCost() const {
    const double samples = static_cast<double>(length) / static_cast<double>(sections * order);
    return samples * (kMoveCost + (byCoefficients ? 3 : 1) * sampleCost());
  }
  std::string description() const { return text("filterAdjoint, ", sections, " of order ", order); }
};

}  // namespace gyre::core
