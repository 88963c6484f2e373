// The kernel language: what fused elementwise work is lowered to, for the interpreter and code generators.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/type.hpp"

namespace gyre::core {

/// Operations on real scalars, with NumPy's meaning. Arguments have the instruction's type unless noted.
/// Integers wrap, and dividing one by zero gives 0. Nothing is contracted or reassociated, and nothing fails.
// clang-format off
enum class Opcode : uint8_t {
  load,      ///< part `args[1]` (0, or 1 for imaginary) of input `args[0]`
  constant,  ///< Instruction::constant
  cast,      ///< from any type; floats truncate and saturate into integers, with NaN as 0; bool is `!= 0`
  bitcast,   ///< between 32-bit types
  select,    ///< bool `args[0]` ? `args[1]` : `args[2]`
  // Numbers.
  add, sub, mul, neg, abs, minimum, maximum, floorDiv, mod, pow,
  // Floats.
  div, sqrt, floor, ceil, round, copySign, hypot,
  exp, expm1, log, log1p, log2, log10, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh,
  // Bool from two arguments of any one type.
  equal, notEqual, less, lessEqual,
  // Bool and integers; shifts are for uint32, by less than 32.
  bitAnd, bitOr, bitXor, bitNot, shiftLeft, shiftRight,
};

// clang-format on

/// The index of the instruction that makes a value.
using Register = int32_t;
inline constexpr Register kNoRegister = -1;

struct Instruction {
  Opcode opcode = Opcode::constant;
  DType type = DType::float32;  ///< of the result; never complex
  std::array<Register, 3> args{kNoRegister, kNoRegister, kNoRegister};
  double constant = 0;
};

/// One element of a tensor, in registers.
struct Element {
  Register re = kNoRegister;
  Register im = kNoRegister;
  bool isComplex() const { return im != kNoRegister; }
};

/// `minimum` and `maximum` pass NaN on, and on bool they are `all` and `any`. Sums are pairwise or better, in
/// an order that depends on the kernel's shape alone.
enum class Reduction : uint8_t { none, sum, product, minimum, maximum };

struct ReducedAxes {
  Reduction reduction = Reduction::none;
  int begin = 0;
  int end = 0;
};

struct KernelInput {
  DType dtype = DType::float32;
  std::vector<int64_t> strides;  ///< in elements, one for each axis; zero or negative too
};

struct KernelOutput {
  DType dtype = DType::float32;
  std::vector<int64_t> strides;  ///< zero along the reduced axes if it is a reduction
  Element value;
  Reduction reduction = Reduction::none;
};

/// Runs `code` at every index of `shape`, which may be empty only along reduced axes. An output may be the
/// very memory of an input with the same strides and element size; otherwise they do not overlap.
struct Kernel {
  std::vector<int64_t> shape;
  std::vector<KernelInput> inputs;
  std::vector<Instruction> code;
  std::vector<KernelOutput> outputs;
  /// The run of axes that the reducing outputs are reduced over.
  int reducedBegin = 0;
  int reducedEnd = 0;
  /// A loop has no reduction. Its outputs are the memory of its first inputs, all packed, and output 0 is a
  /// bool. Each element is computed again and again, from its own outputs, for as long as that bool is true
  /// in it; an element where it is false from the start is left alone.
  bool isLoop = false;
};

}  // namespace gyre::core
