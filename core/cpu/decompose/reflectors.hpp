// Householder reflectors H = I - tau v v*, with LAPACK's conventions. The first entry of `v` is 1, and its
// place is not read.
#pragma once

#include "cpu/decompose/columns.hpp"

namespace gyre::core::cpu::decompose {

/// This many reflectors are applied at once, by matrix products.
inline constexpr ptrdiff_t kReflectorsInBlock = 32;

/// Finds the H for which H* x is a real multiple of the first unit vector, and gives `tau`. That multiple
/// replaces `x[0]`, and `v` the rest.
template <class T>
T makeReflector(T* x, ptrdiff_t length, const VectorKernels& kernels);

/// Multiplies `target` by H from the left.
template <class T>
void reflectColumns(const T* v, T tau, Columns<T> target, const VectorKernels& kernels);
/// From the right. `spare` has room for a column.
template <class T>
void reflectRows(const T* v, T tau, Columns<T> target, T* spare, const VectorKernels& kernels);

/// The product of `vectors.columns` reflectors, each of which starts on the diagonal.
template <class T>
struct Reflectors {
  Columns<T> vectors;
  T* taus;

  /// Multiplies `target` by the product from the left. That takes less work if `target` is the identity.
  void applyTo(Columns<T> target, Workspace space, bool isIdentity = false) const;
};

/// Leaves R in the upper triangle of `matrix`, and gives Q, which lies below it.
template <class T>
Reflectors<T> factorQr(Columns<T> matrix, Workspace& space);

}  // namespace gyre::core::cpu::decompose
