// Implicit QR iterations on real tridiagonal and bidiagonal matrices.
#pragma once

#include "cpu/decompose/columns.hpp"

namespace gyre::core::cpu::decompose {

/// A product of plane rotations. They wait in a queue, and are then all applied to one strip of rows at a
/// time, which stays in the cache.
class RotationProduct {
 public:
  static constexpr ptrdiff_t kQueuedSweeps = 16;
  /// No processor's strips are higher.
  static constexpr ptrdiff_t kHighestStrip = 32;

  /// The identity. With a size of 0 it ignores all rotations.
  RotationProduct(ptrdiff_t size, Workspace& space);

  void add(const Rotation& rotation) {
    if (size_ == 0) return;
    queue_[queued_++] = rotation;
    if (queued_ == kQueuedSweeps * size_) applyQueue();
  }
  /// Sets the first rows of each column `k` of `target` to column `order[k]` of the product.
  template <class T>
  void copyTo(Columns<T> target, const int* order);

 private:
  void applyQueue();

  const VectorKernels& kernels_;
  Workers& workers_;
  ptrdiff_t size_, stripCount_, queued_ = 0;
  double* strips_;
  Rotation* queue_;
};

/// `beside[k]` joins `diagonal[k]` and `diagonal[k + 1]`. Its largest entry has been brought into range.
struct Band {
  double* diagonal;
  double* beside;
  ptrdiff_t size;
};

// These leave the values on the diagonal, in any order. They give false if they do not converge.

/// A symmetric band becomes V D V'.
bool diagonaliseSymmetric(Band band, RotationProduct& vectors);
/// An upper bidiagonal band becomes U D V', where D may have negative entries.
bool diagonaliseBidiagonal(Band band, RotationProduct& left, RotationProduct& right);

/// Sorts `keys` upwards, and gives the place that each came from.
const int* sortWithOrder(double* keys, ptrdiff_t count, Workspace& space);

}  // namespace gyre::core::cpu::decompose
