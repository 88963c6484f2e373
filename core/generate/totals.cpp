#include "generate/totals.hpp"

#include <cmath>

#include "base/lists.hpp"

namespace gyre::core::code {

Element concatenate(Builder& code, const std::vector<Run>& runs) {
  const auto part = [&](Id Element::*which) {
    std::vector<Pick> picks;
    for (const Run& run : runs)
      picks = joined(std::move(picks), code.picksOf(run.source.*which, run.first, run.count));
    return code.assemble(std::move(picks));
  };
  return {part(&Element::re), runs[0].source.isComplex() ? part(&Element::im) : kNoId};
}

Element Totals::identity() const {
  const Kind kind = kindOf(dtype_);
  const Range all = isFloat(kind) ? Range{-HUGE_VAL, HUGE_VAL} : rangeOf(kind);
  // Adding -0 changes nothing, not even a zero's sign. Products begin from +0, as those of BLAS do.
  const double zero = kind_ == Traversal::Kind::product ? 0 : -0.0;
  double value = reduction_ == Reduction::product ? 1 : zero;
  if (reduction_ == Reduction::minimum) value = all.high;
  if (reduction_ == Reduction::maximum) value = all.low;

  // If no term is better than this, all are equal to it, and the first is the answer.
  if (kind_ == Traversal::Kind::argExtreme)
    return {code_.constant(kind, value), code_.constant(Kind::int32, 0)};
  return {code_.constant(kind, value),
          isComplex(dtype_) ? code_.constant(kind, reduction_ == Reduction::sum ? zero : 0) : kNoId};
}

Element Totals::better(Element a, Element b, bool isInOrder) const {
  using enum Opcode;
  // A NaN is better than any number.
  const auto isAsGood = [&](Id x, Id y) {
    const Id inOrder =
        reduction_ == Reduction::maximum ? code_.op(lessEqual, y, x) : code_.op(lessEqual, x, y);
    return isInexact(dtype_) ? code_.op(bitOr, inOrder, code_.op(notEqual, x, x)) : inOrder;
  };
  Id keepsFirst = isAsGood(a.re, b.re);
  if (!isInOrder) {
    const Id losesTie = code_.op(bitAnd, isAsGood(b.re, a.re), code_.op(less, b.im, a.im));
    keepsFirst = code_.op(bitAnd, keepsFirst, code_.op(bitNot, losesTie));
  }
  return {code_.op(select, keepsFirst, a.re, b.re), code_.op(select, keepsFirst, a.im, b.im)};
}

Element Totals::merge(Element a, Element b) const {
  using enum Opcode;
  if (kind_ == Traversal::Kind::argExtreme) return better(a, b, false);
  const bool isLeast = reduction_ == Reduction::minimum, isProduct = reduction_ == Reduction::product;
  if (dtype_ == DType::boolean) return {code_.op(isLeast || isProduct ? bitAnd : bitOr, a.re, b.re)};
  if (isProduct && a.isComplex()) {
    return {code_.op(sub, code_.op(mul, a.re, b.re), code_.op(mul, a.im, b.im)),
            code_.op(add, code_.op(mul, a.re, b.im), code_.op(mul, a.im, b.re))};
  }
  const Opcode opcode =
      reduction_ == Reduction::sum ? add : (isProduct ? mul : (isLeast ? minimum : maximum));
  return {code_.op(opcode, a.re, b.re), a.isComplex() ? code_.op(opcode, a.im, b.im) : kNoId};
}

Element Totals::extend(Element total, Element later) const {
  return kind_ == Traversal::Kind::argExtreme ? better(total, later, true) : merge(total, later);
}

Element Totals::addProduct(Element total, Element a, Element b) const {
  const auto add = [&](Id sum, Id x, Id y) {
    if (sum != kNoId && isInexact(dtype_)) return code_.mulAdd(x, y, sum);
    const Id product = code_.op(Opcode::mul, x, y);
    return sum == kNoId ? product : code_.op(Opcode::add, sum, product);
  };
  if (!a.isComplex()) return {add(total.re, a.re, b.re)};
  return {add(add(total.re, a.re, b.re), code_.op(Opcode::neg, a.im), b.im),
          add(add(total.im, a.re, b.im), a.im, b.re)};
}

Element Totals::fold(const std::vector<Element>& totals, int32_t width) const {
  // Each round merges the upper elements of every total into the lower ones, all in one vector.
  std::vector<Run> rows;
  for (const Element& total : totals) rows.push_back({total, 0, width});
  while (width > 1) {
    const auto kept = static_cast<int32_t>(std::bit_floor(static_cast<uint32_t>(width - 1)));
    std::vector<Run> lower, upper;
    for (const Run& row : rows) {
      lower.push_back({row.source, row.first, kept});
      upper.push_back({row.source, row.first + kept, width - kept});
      if (width < 2 * kept) upper.push_back({identity(), 0, 2 * kept - width});
    }
    const Element merged = merge(concatenate(code_, lower), concatenate(code_, upper));
    width = kept;
    for (size_t row = 0; row < rows.size(); ++row)
      rows[row] = {merged, static_cast<int32_t>(row) * width, width};
  }
  return concatenate(code_, rows);
}

}  // namespace gyre::core::code
