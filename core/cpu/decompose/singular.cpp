#include "cpu/decompose/singular.hpp"

namespace gyre::core::cpu::decompose {
namespace {

using RealSvd = Eigen::BDCSVD<Dense<double>, Eigen::ComputeFullU | Eigen::ComputeFullV>;

/// Tries A V = U S, U'U = I and V'V = I on one irregular vector, which shows an error in any entry.
bool passesProbe(const Dense<double>& a, const RealSvd& solver) {
  const ptrdiff_t size = a.rows();
  const double tolerance = 2 * kEpsilon * static_cast<double>(size + 32);
  const auto product = [size](const Dense<double>& matrix, const Eigen::VectorXd& x,
                              bool isTransposed = false) {
    Eigen::VectorXd y = Eigen::VectorXd::Zero(size);
    addStridedProduct<double>({y.data(), size, 1, 1, size}, 1,
                              {matrix.data(), size, size, isTransposed ? size : 1, isTransposed ? 1 : size},
                              {x.data(), size, 1, 1, size});
    return y;
  };
  Eigen::VectorXd x(size), scaled(size);
  uint32_t state = 1;
  for (ptrdiff_t k = 0; k < size; ++k) {
    state = state * 1664525 + 1013904223;
    const double fraction = state * 0x1p-32 - 0.5;
    x[k] = fraction + std::copysign(0.5, fraction);
    scaled[k] = x[k] * solver.singularValues()[k];
  }
  const Dense<double>&u = solver.matrixU(), &v = solver.matrixV();
  const Eigen::VectorXd vx = product(v, x), avx = product(a, vx), usx = product(u, scaled);
  const Eigen::VectorXd throughU = product(u, product(u, x), true), throughV = product(v, vx, true);
  for (ptrdiff_t k = 0; k < size; ++k) {
    // NaN fails.
    if (!(std::abs(throughU[k] - x[k]) <= tolerance && std::abs(throughV[k] - x[k]) <= tolerance &&
          std::abs(avx[k] - usx[k]) <= tolerance * solver.singularValues()[0] &&
          solver.singularValues()[k] <= solver.singularValues()[std::max<ptrdiff_t>(k - 1, 0)]))
      return false;
  }
  return true;
}

}  // namespace

// The solver halves the matrix until its parts are smaller than `leaf`, and gives those to Jacobi's method,
// which is slow but sure. So each new attempt halves once less.
bool findTriples(const Dense<double>& square, SingularTriples<double>& found) {
  for (int leaf = 16;; leaf *= 2) {
    RealSvd solver;
    solver.setSwitchSize(leaf);
    const bool isHalved = square.rows() >= leaf,
               hasConverged = solver.compute(square).info() == Eigen::Success;
    if (isHalved && !(hasConverged && passesProbe(square, solver))) continue;
    if (!hasConverged) return false;
    found.values = solver.singularValues();
    found.u = solver.matrixU();
    found.v = solver.matrixV();
    // Joining two halves takes smaller values for 0, but raises one of them to 8 ε, which would count in a
    // rank.
    const double resolution = isHalved ? 8.01 * kEpsilon * found.values[0] : 0;
    for (double& value : found.values) value = value <= resolution ? 0 : value;
    return true;
  }
}

}  // namespace gyre::core::cpu::decompose
