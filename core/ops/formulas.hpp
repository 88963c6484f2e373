// The formulas that the families of ops share, beyond those of terms.hpp and with the same conventions.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "base/function_ref.hpp"
#include "graph/attrs.hpp"
#include "ops/terms.hpp"

namespace gyre::core {

// Types (cast.cpp).

/// A bare number: weak, and `whole` if it is.
Term bareNumber(Emitter& emitter, double value);
/// The type that all of them are computed in, as a scalar.
Type promotedType(const Terms& terms);
/// `x` in the dtype and weakness of `type`.
Term promoteTo(Term x, const Type& type);
/// Promotes precision alone: a real factor or divisor of a complex number stays real.
Term promoteKeepingReal(Term x, Type type);
Terms promote(Terms terms);
/// Integers and bools become weak floats.
Term toInexact(Term x);
/// In the same precision and with the same weakness.
Term toComplex(Term x);
/// Makes `value` fit for storing in `x`. A weak `x` may change its type too.
void fitForStoring(Term& x, Term& value);

// Creation (create.cpp).

Term zerosLike(Term x);
/// An int32 scalar.
Term sizeTerm(Emitter& emitter, Size size);
/// NaN if the size is open.
double toDouble(Size size);
/// 0, 1, ... as weak floats.
Term ramp(Emitter& emitter, Size length);

// Elementwise (arithmetic.cpp, power.cpp, rounding.cpp, functions.cpp, complex.cpp, phase.cpp, logic.cpp).

Term operator-(Term x);
Term operator/(Term a, double b);
Term operator-(double a, Term b);
Term square(Term x);
/// The two factors of which `x` is the product, or none.
Terms factorsOf(Term x);
Term mod(Term a, Term b);
Term floor(Term x);
Term sign(Term x);
Term sqrt(Term x);
Term exp(Term x);
Term log(Term x);
Term log1p(Term x);
Term cos(Term x);
Term tanh(Term x);
Term makeComplex(Term re, Term im);
Term real(Term x);
Term imag(Term x);
Term conj(Term x);
Term timesI(Term z);
Term cis(Term x);
/// `cis(angle(z))`, for complex `z`.
Term phasor(Term z);
Term abs(Term x);
/// The real part of `conj(a) * b`.
Term realInner(Term a, Term b);
/// The tensor of which `x` is the absolute value, or nothing.
Term beforeAbs(Term x);
/// The real `t` for which the complex `z` was made as i·t, or nothing.
Term coefficientOfI(Term z);
Term equal(Term a, double b);
Term notEqual(Term a, Term b);
Term lessEqual(Term a, Term b);
Term isNaN(Term x);
Term isFinite(Term x);
Term where(Term pred, double a, Term b);
/// `x` with 1 in place of 0, to divide by: 0 / 0 then gives 0, with no NaN in its derivatives.
Term nonZero(Term x);

// For derivatives (scaling.cpp, slopes.cpp). Each product is zero where the tangent is, whatever the slope.

Term scaled(Term tangent, Term slope);
/// Also zero where the slope is, whatever the tangent.
Term scaledUnlessZero(Term tangent, Term slope);
Term scaledDown(Term tangent, Term divisor);
/// As `realInner`.
Term scaledInner(Term tangent, Term slope);
Term tanhSlope(Term x);
Term asinSlope(Term x);
Term atanSlope(Term x);

// Shapes (views.cpp, join.cpp).

std::vector<int> axisRange(int begin, int end);
bool contains(const std::vector<int>& axes, int axis);
Term transpose(Term x, const std::vector<int>& axes);
/// Exchanges the last two axes.
Term transposeMatrices(Term x);
/// What `x` is a reshape of, or else `x`.
Term beforeReshape(Term x);
Term flatten(Term x);
Term flip(Term x, int axis);
/// Inserts axes of size 1 before `axis` until `x` has this rank.
Term raiseRank(Term x, int rank, int axis = 0);
Term concat(const Terms& parts, int axis);
/// The transpose of `slice`: zeros of this length along `axis`, with `x` at `start`, `start + step`, ...
Term place(Term x, int axis, Size start, Size length, int64_t step = 1);
/// Crops the end of an axis, or pads it with zeros.
Term resize(Term x, int axis, Size length);
inline constexpr std::array kPadModes{"constant", "edge", "reflect", "symmetric", "wrap"};
/// In the order of kPadModes.
enum class PadMode : uint8_t { constant, edge, reflect, symmetric, wrap };
/// Continues `x` along an axis with its own entries, or with zeros in the mode `constant`.
Term extend(Term x, int axis, Size before, Size after, PadMode mode);
Term roll(Term x, int axis, Size shift);

// Indexing (index.cpp), by int32 indices that are known to be in range.

/// As `take`.
Term takeInRange(Term x, int axis, Term indices);
/// From each line along the last axis, the entries at that line's own indices.
Term takeFromLines(Term x, Term indices);

// Order and matrices (order.cpp, linear_algebra.cpp).

/// Equal entries keep their order.
Term argsort(Term x, int axis);
/// As `solve`.
Term solveStacks(Term a, Term b);
extern const Primitive kMatmul;
/// What `kMatmul` would give with these settings, summed over the first axis, which no product is stored for.
Term sumOfMatrixProducts(Term a, Term b, const Attrs& attrs);

// Reductions (reduce.cpp), which drop the axes that they are given.

Size countOver(Term x, const std::vector<int>& axes);
/// As `sum`.
Term sumOver(Term x, const std::vector<int>& axes);
/// As `prod`.
Term productOver(Term x, const std::vector<int>& axes);
Term maxOver(Term x, const std::vector<int>& axes);
/// What reducing `x` over these axes leaves: with 1 in their places if they are kept.
Shape reducedShape(Term x, const std::vector<int>& axes, bool keep);
/// `reduced`, which is `x` reduced over these axes, with 1 in their places.
Term withAxesKept(Term reduced, Term x, const std::vector<int>& axes);
/// `x * x`, differentiated as a sum of squares, if `x` is a norm (averages.cpp). Otherwise nothing.
Term squareOfNorm(Term x);
/// Refuses axes with no entries, for reductions that have no value then.
void checkNotEmpty(Term x, const std::vector<int>& axes);

// Sums of `count` int32 terms, with a `value` error if they do not fit (exact_sums.cpp). The callbacks are
// given float64 terms in the shapes of the operands.

Term exactSum(Term x, Size count, FunctionRef<Term(Term)> sum);
Term exactSumOfProducts(Term a, Term b, Size count, FunctionRef<Term(Term, Term)> sumOfProducts);
/// Whole float64 numbers as int32, or that error.
Term narrowed(Term exact);

}  // namespace gyre::core
