// Just enough of WebAssembly's binary format for modules of routines.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gyre::core::jit {

// clang-format off
/// Control, and instructions on 32-bit integers.
enum class Plain : uint8_t {
  loop = 0x03, if_ = 0x04, else_ = 0x05, end = 0x0b, branchIf = 0x0d, return_ = 0x0f, call = 0x10, select = 0x1b,
  get = 0x20, set = 0x21, load = 0x28, load8 = 0x2d, store = 0x36, store8 = 0x3a, constant = 0x41,
  isZero = 0x45, equal = 0x46, notEqual = 0x47, lessSigned = 0x48, lessUnsigned = 0x49, lessEqualSigned = 0x4c,
  lessEqualUnsigned = 0x4d, add = 0x6a, sub = 0x6b, mul = 0x6c, divUnsigned = 0x6e, bitAnd = 0x71, bitOr = 0x72,
  bitXor = 0x73, shiftLeft = 0x74, shiftRightSigned = 0x75, shiftRight = 0x76,
};

/// Those that begin with `i` and no width act on 32-bit integers.
enum class Simd : uint16_t {
  load = 0, load32Splat = 9, load64Splat = 10, store = 11, constant = 12, shuffle = 13, iSplat = 17,
  iExtractLane = 27, iReplaceLane = 28, f32ExtractLane = 31, f64ExtractLane = 33,
  iEqual = 55, iNotEqual = 56, iLessSigned = 57, iLessUnsigned = 58, iLessEqualSigned = 61, iLessEqualUnsigned = 62,
  f32Equal = 65, f32NotEqual = 66, f32Less = 67, f32LessEqual = 69,
  f64Equal = 71, f64NotEqual = 72, f64Less = 73, f64LessEqual = 75,
  bitNot = 77, bitAnd = 78, andNot = 79, bitOr = 80, bitXor = 81, bitSelect = 82, anyTrue = 83,
  load8Lane = 84, load32Lane = 86, load64Lane = 87, store8Lane = 88, store32Lane = 90, store64Lane = 91,
  load32Zero = 92, demote = 94, promote = 95, i8Abs = 96, narrow16To8 = 101, narrow32To16 = 133,
  widen8To16 = 137, widen16To32 = 169,
  f32Ceil = 103, f32Floor = 104, f32Nearest = 106, f64Ceil = 116, f64Floor = 117, f64Nearest = 148,
  iAbs = 160, iNeg = 161, iBitmask = 164, iShiftLeft = 171, iShiftRightSigned = 172, iShiftRight = 173, iAdd = 174,
  iSub = 177, iMul = 181, iMinSigned = 182, iMinUnsigned = 183, iMaxSigned = 184, iMaxUnsigned = 185,
  i64ShiftLeft = 203, i64ShiftRight = 205,
  f32Abs = 224, f32Neg = 225, f32Sqrt = 227, f32Add = 228, f32Sub = 229, f32Mul = 230, f32Div = 231,
  f32PseudoMin = 234, f32PseudoMax = 235,
  f64Abs = 236, f64Neg = 237, f64Sqrt = 239, f64Add = 240, f64Sub = 241, f64Mul = 242, f64Div = 243,
  f64PseudoMin = 246, f64PseudoMax = 247,
  f32ToSigned = 248, f32ToUnsigned = 249, signedToF32 = 250, unsignedToF32 = 251,
  f64ToSigned = 252, f64ToUnsigned = 253, signedToF64 = 254, unsignedToF64 = 255,
  f32RelaxedMulAdd = 261, f64RelaxedMulAdd = 263,
};
// clang-format on

using Local = uint32_t;
/// The four 32-bit words of a vector.
using Words = std::array<uint32_t, 4>;

/// Writes one function, of three integers to one.
class Assembler {
 public:
  Local newLocal(bool isVector);
  bool isVector(Local local) const { return isVector_[local]; }
  size_t localCount() const { return isVector_.size(); }

  Assembler& op(Plain plain);
  Assembler& op(Simd simd);
  /// An immediate, such as the element of a lane instruction.
  Assembler& number(uint32_t value);
  Assembler& get(Local local) { return op(Plain::get).number(local); }
  Assembler& set(Local local) { return op(Plain::set).number(local); }
  Assembler& integer(int32_t value);
  Assembler& vector(const Words& words);
  /// Picks words from two vectors; those of the second count from 4.
  Assembler& shuffle(const Words& words);
  template <class Code>
  Assembler& access(Code code, int64_t offset) {
    return op(code).number(0).number(static_cast<uint32_t>(offset));
  }
  /// A `loop` or an `if`.
  Assembler& open(Plain plain);
  /// Pops a float, and pushes the integer that is nearest towards zero.
  Assembler& truncate(bool fromDouble, bool toUnsigned);

  std::string finish() const;

 private:
  std::vector<bool> isVector_{false, false, false};
  std::string code_;
};

/// It imports `gyre.memory`, and as function 0 `gyre.serve`, of five integers to one. It exports each
/// function under its place in the list.
std::string moduleOf(const std::vector<std::string>& functions);

}  // namespace gyre::core::jit
