// Special functions, after scipy.special. special_formulas.hpp has their formulas.
#include "ops/special.hpp"

#include "ops/smooth_function.hpp"
#include "ops/special_formulas.hpp"

namespace gyre::core {
namespace {

Term applySpecial(std::string_view name, Term x);

/// For a multiple of exp(-x²). Its zeros win over an infinite `x`.
Term tangentOfGaussian(Term t, Term x, Term y) { return scaled(t, scaled(y, x) * -2); }

constexpr SmoothFunction kSpecialFunctions[] = {
    withOwnSlopes<element::erf>("erf", "The error function.", 1, tangentOfGaussian),
    withOwnSlopes<element::erfc>("erfc", "`1 - erf(x)`, accurate for large `x`.", 1, tangentOfGaussian),
    withOwnSlopes<element::erfinv>(
        "erfinv", "The inverse of `erf`.", 1,
        [](Term t, Term x, Term slope) { return scaled(t, applySpecial("erfinv", x) * 2 * slope * slope); }),
    withOwnSlopes<element::ndtr>("ndtr", "The distribution function of the standard normal distribution.", 1,
                                 [](Term t, Term x, Term slope) { return scaled(t, -scaled(slope, x)); }),
    withOwnSlopes<element::ndtri>(
        "ndtri", "The inverse of `ndtr`.", 1,
        [](Term t, Term x, Term slope) { return scaled(t, applySpecial("ndtri", x) * slope * slope); }),
    realFunction("lgamma", "The logarithm of the absolute value of the gamma function: SciPy's `gammaln`.",
                 lowerReal<element::lgamma>, [](Term t, Term x, Term) { return scaled(t, digamma(x)); }),
    withOwnSlopes<element::digamma>("digamma", "The derivative of `lgamma`.", kEveryOrder),
    realFunction("i0", "The modified Bessel function of the first kind, of order 0.", lowerReal<element::i0>,
                 [](Term t, Term x, Term) { return scaled(t, applySpecial("i1", x)); }),
    withOwnSlopes<element::i1>("i1", "The modified Bessel function of the first kind, of order 1.",
                               kEveryOrder),
    withOwnSlopes<element::i0e>("i0e", "`exp(-abs(x)) * i0(x)`, which does not overflow.", kEveryOrder),
    withOwnSlopes<element::i1e>("i1e", "`exp(-abs(x)) * i1(x)`, which does not overflow.", kEveryOrder),
    realFunction("j0", "The Bessel function of the first kind, of order 0.", lowerReal<element::j0>,
                 [](Term t, Term x, Term) { return scaled(t, -applySpecial("j1", x)); }),
    withOwnSlopes<element::j1>("j1", "The Bessel function of the first kind, of order 1.", kEveryOrder),
};

Term applySpecial(std::string_view name, Term x) { return applySmoothFunction(kSpecialFunctions, name, x); }

/// `scaled` is the very product that is needed, and keeps its zeros in derivatives of any order.
Term xlogy(Term x, Term y) {
  checkBroadcast({x, y});
  const Terms both = promote({toInexact(x), toInexact(y)});
  const Term logarithm = log(both[1]);
  return where(isNaN(both[1]), logarithm, scaled(both[0], logarithm));
}

}  // namespace

Term lgamma(Term x) { return applySpecial("lgamma", x); }
Term digamma(Term x) { return applySpecial("digamma", x); }

void addSpecialOps(OpTable& table) {
  table.topic = Topic::special;
  addSmoothFunctions<kSpecialFunctions>(table);
  table.add("xlogy", "`x * log(y)`, but 0 where `x` is 0, unless `y` is NaN.",
            {kOperandX, operandParameter("y")}, expandBinary<xlogy>);
}

}  // namespace gyre::core
