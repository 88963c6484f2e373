// The SVD of a real square matrix by Eigen's BDCSVD, which is checked: that of Eigen 5.0 reports success with
// wrong results for a few in a hundred matrices whose values are clustered, graded or zero.
#pragma once

#include "cpu/decompose/backend.hpp"

namespace gyre::core::cpu::decompose {

template <class T>
struct SingularTriples {
  explicit SingularTriples(ptrdiff_t size) : values(size), u(size, size), v(size, size) {}

  Eigen::VectorXd values;
  Dense<T> u, v;
};

/// False if it does not converge.
bool findTriples(const Dense<double>& square, SingularTriples<double>& found);

}  // namespace gyre::core::cpu::decompose
