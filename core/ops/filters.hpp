// What the ops that run, describe and design filters share.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

/// The polynomials of each section, [sections, length], in one inexact type. Their lengths may differ.
struct FilterPolynomials {
  Term b, a;
};

/// One section, from two vectors or scalars.
FilterPolynomials checkTransferFunction(Term b, Term a);
/// From rows of six, or from one row.
FilterPolynomials checkSecondOrderSections(Term sos);

/// They may be a list of recorded scalars or rows.
constexpr Parameter coefficientsParameter(const char* name) {
  return operandParameter(name).typedAs(Parameter::Typing::list);
}

inline constexpr Parameter kDesignRateOption =
    option("fs", ParameterKind::tensor, "The sampling rate, in the unit of the frequencies.").byDefault(2);

/// The real type of a design with these parameters: float64, unless their tensors are float32.
DType designPrecision(const Terms& parameters);
/// `x` as `dtype`, once it is known to be above 0.
Term checkedPositive(Term x, DType dtype, const char* name);
/// Half of the angle that a sample turns at each frequency, once those are known to lie between 0 and `fs /
/// 2`.
Term checkedHalfAngle(Term frequency, Term fs, DType dtype, const char* name, bool allowsEnds = false);
/// Along a new last axis. They have one type, but for bare numbers, and they broadcast.
Term stackCoefficients(const Terms& coefficients);

void addBiquadOps(OpTable& table);
void addFrequencyResponseOps(OpTable& table);

}  // namespace gyre::core
