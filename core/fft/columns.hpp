// SIMD across a batch: each vector element takes a transform of its own.
#pragma once

#include "fft/group_passes.hpp"
#include "fft/plan.hpp"
#include "fft/strided.hpp"

namespace gyre::core::fft {

/// Transforms the columns of a matrix where they lie, and short rows by way of a tile.
template <class T>
class ColumnPlan final : public RowPlan<T> {
 public:
  ColumnPlan(const Kernels<T>& kernels, size_t length);

  /// The number of columns that is best given to `runColumns` at a time.
  size_t panelWidth() const { return groups_ * kernels_.vectorWidth; }
  /// Transforms `count` neighbouring columns, at most `panelWidth()`. Input rows have the stride of `to`.
  void runColumns(const T* input, const Destination<T>& to, size_t count, std::byte* scratch) const;
  void run(const Rows<T>& rows, std::byte* scratch) const override;

 private:
  /// Transforms up to one group's worth of lines that lie anywhere.
  void runTile(const Lines<const T>& from, const Lines<T>& to, size_t count, T scale, bool inverse,
               std::byte* scratch) const;

  const Kernels<T>& kernels_;
  GroupPasses<T> passes_;
  size_t groups_;
  size_t workOffset_;
  size_t tileOffset_;
};

}  // namespace gyre::core::fft
