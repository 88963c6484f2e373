// What the families of statistics share with one another, and with interpolation.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

inline constexpr Parameter kSomeAxesOption =
    option("axis", ParameterKind::integers, "What to reduce over; by default, everything.");
inline constexpr Parameter kKeepdimsOption =
    option("keepdims", ParameterKind::flag, "Leaves each reduced axis in place, with a size of 1.")
        .byDefault(false);

// averages.cpp

/// As `mean`.
Term meanOver(Term operand, const std::vector<int>& axes);
/// As `norm`.
Term normOver(Term operand, const std::vector<int>& axes);
/// As `softmax`.
Term softmaxOver(Term operand, const std::vector<int>& axes);
/// As `logSoftmax`.
Term logSoftmaxOver(Term operand, const std::vector<int>& axes);

// reduce.cpp

/// As `cumsum`, but integers wrap.
Term runningSum(Term x, int axis);

// order.cpp

/// As `sort`, along the last axis.
Term sortLines(Term lines);
/// As `argmax`.
Term argmaxAlong(Term x, int axis);
/// `x` with these axes merged into a last one.
Term mergeAtEnd(Term x, const std::vector<int>& axes);

// interpolation.cpp

/// As `searchsorted`: how many entries of the vector `sorted` are below each value, or not above it.
Term countBelow(Term sorted, Term values, bool orEqual);
/// The point that lies `fraction` of the way from `a` to `b`. It is exact at both ends, whatever the other
/// end is, and does not overflow.
Term partWay(Term a, Term b, Term fraction);

// The families that `addStatisticsOps` and `addCalculusOps` add, each in the file of its name.
void addHistogramOps(OpTable& table);
void addInterpolationOps(OpTable& table);
void addRankOps(OpTable& table);
void addRunningProductOps(OpTable& table);

}  // namespace gyre::core
