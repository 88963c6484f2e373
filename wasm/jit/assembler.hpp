// Just enough of WebAssembly's binary format for a module with one function.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace gyre::core::jit {

// clang-format off
enum class Control : uint8_t {
  block = 0x02, loop = 0x03, if_ = 0x04, end = 0x0b, branchIf = 0x0d, return_ = 0x0f, call = 0x10, drop = 0x1a,
  get = 0x20, set = 0x21, load = 0x28, constant = 0x41, lessUnsigned = 0x49, add = 0x6a, mul = 0x6c, bitAnd = 0x71,
};

/// Those that begin with `i` and no width act on 32-bit integers.
enum class Simd : uint8_t {
  load = 0, load8Splat = 7, load32Splat = 9, load64Splat = 10, store = 11, constant = 12, shuffle = 13,
  iExtractLane = 27,
  iEqual = 55, iNotEqual = 56, iLessSigned = 57, iLessUnsigned = 58, iLessEqualSigned = 61, iLessEqualUnsigned = 62,
  f32Equal = 65, f32NotEqual = 66, f32Less = 67, f32LessEqual = 69,
  f64Equal = 71, f64NotEqual = 72, f64Less = 73, f64LessEqual = 75,
  bitNot = 77, bitAnd = 78, andNot = 79, bitOr = 80, bitXor = 81, bitSelect = 82, anyTrue = 83,
  store8Lane = 88, store32Lane = 90, store64Lane = 91, load32Zero = 92, demote = 94, promote = 95,
  narrow16To8 = 101, narrow32To16 = 133, widen8To16 = 137, widen16To32 = 169, i8Abs = 96,
  f32Ceil = 103, f32Floor = 104, f32Nearest = 106, f64Ceil = 116, f64Floor = 117, f64Nearest = 148,
  iAbs = 160, iNeg = 161, iShiftLeft = 171, iShiftRightSigned = 172, iShiftRight = 173,
  iAdd = 174, iSub = 177, iMul = 181, iMinSigned = 182, iMinUnsigned = 183, iMaxSigned = 184, iMaxUnsigned = 185,
  i64ShiftLeft = 203, i64ShiftRight = 205,
  f32Abs = 224, f32Neg = 225, f32Sqrt = 227, f32Add = 228, f32Sub = 229, f32Mul = 230, f32Div = 231,
  f32PseudoMin = 234, f32PseudoMax = 235,
  f64Abs = 236, f64Neg = 237, f64Sqrt = 239, f64Add = 240, f64Sub = 241, f64Mul = 242, f64Div = 243,
  f64PseudoMin = 246, f64PseudoMax = 247,
  f32ToSigned = 248, f32ToUnsigned = 249, signedToF32 = 250, unsignedToF32 = 251,
  f64ToSigned = 252, f64ToUnsigned = 253, signedToF64 = 254, unsignedToF64 = 255,
};
// clang-format on

using Local = uint32_t;

/// Writes the function `run`, of four integers to one. Its module imports `gyre.memory` and `gyre.slowPath`,
/// a function of the same type.
class Assembler {
 public:
  static constexpr Local kParameters = 4;

  /// `integers` is how many integer locals follow the parameters. All other locals are vectors.
  explicit Assembler(uint32_t integers) : integers_(integers) {}

  Local newVector() { return kParameters + integers_ + vectors_++; }

  Assembler& op(Control control);
  Assembler& op(Simd simd);
  Assembler& get(Local local) { return op(Control::get).number(local); }
  Assembler& set(Local local) { return op(Control::set).number(local); }
  /// Pops a vector into a new local.
  Local keep();
  Assembler& integer(int32_t value);
  /// A vector of this twice.
  Assembler& vector(uint64_t bits);
  /// Picks 32-bit elements from two vectors; those of the second count from 4.
  Assembler& shuffle(std::array<uint8_t, 4> elements);
  Assembler& firstElement() { return op(Simd::iExtractLane).number(0); }
  Assembler& loadInteger(uint32_t offset) { return op(Control::load).number(0).number(offset); }
  /// A load or a store. One of a single element takes the first.
  Assembler& access(Simd simd, uint32_t offset);
  /// Opens a `block`, a `loop` or an `if`.
  Assembler& open(Control control);
  /// Ends a loop, which goes round again unless the integer on the stack is 0.
  Assembler& repeatIf() { return op(Control::branchIf).number(0).op(Control::end); }
  /// Leaves the block around this loop, unless the integer on the stack is 0.
  Assembler& leaveIf() { return op(Control::branchIf).number(1); }
  Assembler& callSlowPath() { return op(Control::call).number(0).op(Control::drop); }

  /// The module's bytes.
  std::string finish() const;

 private:
  Assembler& number(uint32_t value);

  uint32_t integers_;
  uint32_t vectors_ = 0;
  std::string code_;
};

}  // namespace gyre::core::jit
