// Eigen as the decompositions use it. As with its BLAS back ends, its products and rotations are replaced: by
// routines that every expression shares, that use the processor's widest vectors, and whose blocking does not
// depend on the caches. Its matrices lie in the step's scratch.
#pragma once

#include <vector>

#include "base/memory.hpp"
#include "cpu/decompose/columns.hpp"

// Other files' Eigen has none of these changes, so this one needs another name.
#define Eigen EigenForDecompositions
#define EIGEN_NO_DEBUG
#ifdef __EMSCRIPTEN__
// What is left to Eigen's own loops does not repay the size.
#define EIGEN_DONT_VECTORIZE
#endif
#include "cpu/eigen.hpp"

namespace gyre::core::cpu::decompose {

/// What Eigen may use on this thread, for as long as this lives.
class Backend {
 public:
  explicit Backend(const Workspace& given);
  Backend(const Backend&) = delete;
  ~Backend();
  static Backend& current();

  /// From the scratch, as a stack. If that is full, from a new Buffer, which may throw a `memory` error.
  void* allocate(size_t bytes);
  void release(void* memory);

  const Workspace space;

 private:
  struct Piece;

  Backend* const outer_;
  Piece* top_ = nullptr;
  std::byte* next_;
  std::byte* end_;
  /// Kept to the end: Eigen releases a matrix twice if resizing it throws.
  std::vector<Buffer> overflow_;
};

/// An operand of a product. `part` is 0, or one of Eigen's triangular modes.
template <class T>
struct Strided {
  const T* data;
  ptrdiff_t rows, columns, rowStep, columnStep;
  bool isConjugate = false;
  int part = 0;
};

/// `target += factor * a * b`.
template <class T>
void addStridedProduct(Strided<T> target, T factor, Strided<T> a, Strided<T> b);

/// Lets `use` see the memory of an expression, which is evaluated if it has none.
template <class Expression, class Use>
void withStrided(const Expression& expression, const Use& use, int part = 0) {
  using Traits = Eigen::internal::blas_traits<Expression>;
  using T = typename Expression::Scalar;
  if constexpr (requires { Expression::Mode; }) {
    withStrided(expression.nestedExpression(), use, Expression::Mode);
  } else {
    typename Traits::DirectLinearAccessType stored = Traits::extract(expression);
    use(Strided<T>{stored.data(), stored.rows(), stored.cols(), stored.rowStride(), stored.colStride(),
                   bool{Traits::NeedToConjugate}, part},
        Traits::extractScalarFactor(expression));
  }
}

template <class Lhs, class Rhs>
struct SharedProduct : Eigen::internal::generic_product_impl_base<Lhs, Rhs, SharedProduct<Lhs, Rhs>> {
  using T = typename Lhs::Scalar;

  template <class Target>
  static void scaleAndAddTo(Target& target, const Lhs& lhs, const Rhs& rhs, const T& factor) {
    withStrided(lhs, [&](const Strided<T>& a, T ofA) {
      withStrided(rhs, [&](const Strided<T>& b, T ofB) {
        addStridedProduct<T>(
            {target.data(), target.rows(), target.cols(), target.rowStride(), target.colStride()},
            times(factor, times(ofA, ofB)), a, b);
      });
    });
  }
};

/// A constraint makes a specialisation win over Eigen's of the same form.
template <class Lhs, class Rhs>
concept OfOneScalar = std::is_same_v<typename Lhs::Scalar, typename Rhs::Scalar>;

}  // namespace gyre::core::cpu::decompose

namespace Eigen::internal {

namespace ours = gyre::core::cpu::decompose;

template <>
inline void* conditional_aligned_malloc<true>(size_t bytes) {
  return ours::Backend::current().allocate(bytes);
}
template <>
inline void conditional_aligned_free<true>(void* memory) {
  ours::Backend::current().release(memory);
}
template <>
void* conditional_aligned_realloc<true>(void*, size_t, size_t) = delete;

template <class Lhs, class Rhs>
requires ours::OfOneScalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemmProduct> : ours::SharedProduct<Lhs, Rhs> {
};
template <class Lhs, class Rhs>
requires ours::OfOneScalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemvProduct> : ours::SharedProduct<Lhs, Rhs> {
};
template <class Lhs, class Rhs>
requires ours::OfOneScalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, OuterProduct> : ours::SharedProduct<Lhs, Rhs> {
};
template <class Lhs, class Rhs, int kTag>
requires ours::OfOneScalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, TriangularShape, DenseShape, kTag> : ours::SharedProduct<Lhs, Rhs> {
};
template <class Lhs, class Rhs, int kTag>
requires ours::OfOneScalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, TriangularShape, kTag> : ours::SharedProduct<Lhs, Rhs> {
};

/// `y += factor * matrix * x`, for a Hermitian matrix.
template <class T>
struct selfadjoint_matrix_vector_product<T, Index, ColMajor, Lower, false, false, Specialized> {
  static void run(Index size, const T* matrix, Index stride, const T* x, T* y, T factor) {
    const ours::VectorKernels& kernels = ours::Backend::current().space.kernels;
    for (Index k = 0; k < size; ++k, matrix += stride + 1) {
      kernels.add(y + k + 1, factor * x[k], matrix + 1, size - k - 1);
      y[k] += factor * (std::real(*matrix) * x[k] + kernels.dot(matrix + 1, x + k + 1, size - k - 1));
    }
  }
};

/// `matrix += factor u v* + conj(factor) v u*`.
template <class T, class U, class V>
requires(U::InnerStrideAtCompileTime == 1 &&
         V::InnerStrideAtCompileTime == 1) struct selfadjoint_rank2_update_selector<T, Index, U, V, Lower> {
  static void run(T* matrix, Index stride, const U& u, const V& v, const T& factor) {
    const ours::VectorKernels& kernels = ours::Backend::current().space.kernels;
    for (Index k = 0; k < u.size(); ++k, matrix += stride + 1) {
      kernels.add(matrix, numext::conj(factor * u.data()[k]), v.data() + k, u.size() - k);
      kernels.add(matrix, factor * numext::conj(v.data()[k]), u.data() + k, u.size() - k);
    }
  }
};

}  // namespace Eigen::internal

#include <Eigen/Jacobi>

namespace Eigen::internal {

template <int kAlignment>
struct apply_rotation_in_the_plane_selector<double, double, Dynamic, kAlignment, false> {
  static void run(double* x, Index stepX, double* y, Index stepY, Index length, double c, double s) {
    ours::Backend::current().space.kernels.rotate(x, stepX, y, stepY, length, c, s);
  }
};
template <int kAlignment>
struct apply_rotation_in_the_plane_selector<double, double, Dynamic, kAlignment, true>
    : apply_rotation_in_the_plane_selector<double, double, Dynamic, kAlignment, false> {};

}  // namespace Eigen::internal

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

/// BDCSVD's reduction, without the rounding noise that a matrix of low rank leaves in the band. That shrinks
/// from one entry to the next until its squares underflow, and then ruins the vectors.
template <>
inline auto Eigen::internal::UpperBidiagonalization<Eigen::MatrixXd>::compute(const MatrixXd& matrix)
    -> UpperBidiagonalization& {
  m_bidiagonal.coeffs().setZero();
  computeUnblocked(matrix);
  // The matrix has been scaled to 1.
  for (double& entry : m_bidiagonal.coeffs().reshaped()) {
    if (std::abs(entry) < ours::kEpsilon / 16) entry = 0;
  }
  return *this;
}

/// The secular equation takes nearly half of an SVD's time. This gives the same bits, with both of a term's
/// divisions in one instruction.
template <>
inline double Eigen::BDCSVD<Eigen::MatrixXd, Eigen::ComputeFullU | Eigen::ComputeFullV>::secularEq(
    double mu, const ArrayRef& weights, const ArrayRef& poles, const IndicesRef& kept,
    const ArrayRef& shiftedPoles, double shift) {
  using Pair = double __attribute__((vector_size(16)));
  double sum = 1;
  for (Index index = 0; index < kept.size(); ++index) {
    const Index k = kept[index];
    const Pair factors = weights[k] / Pair{shiftedPoles[k] - mu, poles[k] + shift + mu};
    sum += factors[0] * factors[1];
  }
  return sum;
}

namespace gyre::core::cpu::decompose {

template <class T>
using Dense = Eigen::MatrixX<T>;

template <class T>
Columns<T> columnsOf(Dense<T>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.rows()};
}

}  // namespace gyre::core::cpu::decompose
