// Chooses the algorithm for a length.
#pragma once

#include <cstddef>
#include <memory>

#include "fft/cache.hpp"
#include "fft/columns.hpp"
#include "fft/fft.hpp"
#include "fft/kernels.hpp"
#include "fft/plan.hpp"

namespace gyre::core::fft {

template <class T>
class Planner {
 public:
  explicit Planner(Engine engine) : kernels_(bestKernels<T>()), engine_(engine) {}

  /// `batch` is the number of rows that will usually come at once.
  SharedRowPlan<T> complexRows(size_t length, size_t batch) const;
  SharedRowPlan<T> realRows(size_t length, size_t batch) const;
  /// Null when the `width` columns are better copied into rows.
  std::shared_ptr<const ColumnPlan<T>> columns(size_t length, size_t width) const;

 private:
  template <class P, class Make>
  std::shared_ptr<const P> cached(PlanKind kind, size_t length, const Make& make) const;
  bool hasButterflies(size_t length) const;
  bool prefersElementPerRow(size_t length, size_t batch) const;
  std::shared_ptr<const ColumnPlan<T>> elementPerLine(size_t length) const;
  SharedRowPlan<T> makeConvolution(size_t length) const;
  SharedRowPlan<T> makeLone(size_t length) const;

  const Kernels<T>& kernels_;
  Engine engine_;
};

}  // namespace gyre::core::fft
