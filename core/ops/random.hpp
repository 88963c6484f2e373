// What the samplers share.
#pragma once

#include "ops/family.hpp"

namespace gyre::core {

struct Words {
  Term high, low;
};

/// Random numbers for each entry of a shape. Those of different streams are independent.
struct Draws {
  /// The key is the first operand.
  Draws(const Arguments& arguments, const Shape& shape);

  Words block(int stream = 0) const;
  /// In [0, 1), with as many bits as a significand stores.
  Term uniform(DType dtype, int stream = 0) const;
  /// The next 24 bits of the float32 `uniform`, so below 2^-23.
  Term finerBits() const;
  /// It takes two streams.
  Term normal(DType dtype) const;

  // All are uint32.
  Words key;
  Term counters, firstStream;
};

/// The setting {shape}, which the parameters must broadcast to, or else their own.
Shape checkSampleShape(const Arguments& arguments, const Terms& parameters);
/// The setting {dtype}, if there is one.
DType sampleDType(const Arguments& arguments, DType usual);

inline constexpr Parameter kKeyOperand = operandParameter("key");
inline constexpr Parameter kSampleShape = optionalParameter("shape", ParameterKind::sizes);
inline constexpr Parameter kSampleDType =
    option("dtype", ParameterKind::dtype, "The type of the result; by default, that of the parameters.");

}  // namespace gyre::core
