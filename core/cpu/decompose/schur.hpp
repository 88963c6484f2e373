// The Schur form A = Z T Z* of a general matrix.
#pragma once

#include "cpu/decompose/columns.hpp"

namespace gyre::core::cpu::decompose {

/// Turns a matrix whose largest entry has been brought into range into T, which is triangular but for 2 × 2
/// blocks on its diagonal, and the identity `z` into Z. If `z` is empty, only the diagonal and those blocks
/// are right, with the same bits. False if it does not converge.
template <class T>
bool reduceToSchur(Columns<T> matrix, Columns<T> z, Workspace space);

struct BlockValues {
  /// Those of a real block are exactly real, or conjugates with the positive imaginary part first.
  Complex first, second;
  /// The first's eigenvector is this, above the block's lower left entry.
  Complex lead;
};

/// The eigenvalues of the block with the rows (a, b) and (c, d), where `c` is not 0.
BlockValues valuesOfBlock(Complex a, Complex b, Complex c, Complex d);

}  // namespace gyre::core::cpu::decompose
