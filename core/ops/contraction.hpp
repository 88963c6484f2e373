// Sums of products of tensors whose axes have labels, as in `einsum`.
#pragma once

#include <optional>

#include "ops/contraction_order.hpp"
#include "ops/family.hpp"

namespace gyre::core {

/// One for each axis, and each below kLabelCount.
using Labels = std::vector<int>;

struct LabelledTerm {
  Term x;
  Labels labels;
};

class Contraction {
 public:
  Contraction() { sizes_.fill(1); }

  /// Adds a factor. The axes of a label broadcast from one factor to another, but within one they must have
  /// one size. Gives an axis of `x` for which that does not hold, if there is one.
  std::optional<int> add(Term x, const Labels& labels);
  /// So far.
  Size sizeOf(int label) const { return sizes_[label]; }
  /// The promoted product, summed over all labels but these, which are distinct. Integers overflow as in
  /// `sum`. The result may have more than kMaxRank axes.
  Term sumTo(const Labels& result) const;

 private:
  Shape shapeOf(const Labels& labels) const;
  Term arranged(const LabelledTerm& factor, const Labels& order) const;
  Term asMatrices(const LabelledTerm& factor, const Labels& stack, const Labels& rows,
                  const Labels& columns) const;
  LabelledTerm multiplyEntries(const LabelledTerm& a, const LabelledTerm& b, const Labels& order,
                               LabelSet kept) const;
  LabelledTerm multiplyPair(LabelledTerm a, LabelledTerm b, LabelSet kept, const Labels& wanted) const;

  std::vector<LabelledTerm> factors_;
  std::array<Size, kLabelCount> sizes_;
};

/// The public op, whose subscripts are the setting {subscripts} (einsum.cpp).
Term expandEinsum(const Arguments& arguments);

}  // namespace gyre::core
