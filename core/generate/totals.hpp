#pragma once

#include "analysis/traversal.hpp"
#include "code/builder.hpp"

namespace gyre::core::code {

/// The arithmetic of one reduction. A *total* is an Element: a number, or an extreme with its int32 place
/// where the imaginary part would be.
class Totals {
 public:
  /// `dtype` is that of the terms.
  Totals(Builder& code, const Traversal& traversal, DType dtype)
      : code_(code), kind_(traversal.kind), reduction_(traversal.reduced.reduction), dtype_(dtype) {}

  Element identity() const;
  Element merge(Element a, Element b) const;
  /// As `merge`, where every place in `later` comes after those in `total`.
  Element extend(Element total, Element later) const;
  /// `a * b`, and `total` too if it is there.
  Element addProduct(Element total, Element a, Element b) const;
  /// Merges the elements of each total, which all have this width, and gives a vector with an element for
  /// each.
  Element fold(const std::vector<Element>& totals, int32_t width) const;
  Element resultOf(Element total) const {
    return kind_ == Traversal::Kind::argExtreme ? Element{total.im} : total;
  }

  /// Whether the order of its terms changes a result.
  bool rounds() const { return isInexact(dtype_) && reduction_ == Reduction::sum; }

 private:
  Element better(Element a, Element b, bool isInOrder) const;

  Builder& code_;
  Traversal::Kind kind_;
  Reduction reduction_;
  DType dtype_;
};

/// Applies `part` to the real part of an element, and to the other if it has one.
template <class Part>
Element mapParts(Element element, const Part& part) {
  return {part(element.re), element.isComplex() ? part(element.im) : kNoId};
}

/// The elements of several vectors in turn: of each, `count` from `first`.
struct Run {
  Element source;
  int32_t first, count;
};
Element concatenate(Builder& code, const std::vector<Run>& runs);

}  // namespace gyre::core::code
