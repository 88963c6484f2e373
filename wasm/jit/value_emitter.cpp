#include "jit/value_emitter.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "kernels/scalar_ops.hpp"

namespace gyre::core::jit {
namespace {

constexpr std::optional<Simd> kNone;

struct Direct {
  Opcode opcode;
  /// For int32, uint32, float32 and float64. A bool counts as a uint32.
  std::array<std::optional<Simd>, 4> simd;
};

using enum Simd;
constexpr Direct kDirect[] = {
    {Opcode::add, {iAdd, iAdd, f32Add, f64Add}},
    {Opcode::sub, {iSub, iSub, f32Sub, f64Sub}},
    {Opcode::mul, {iMul, iMul, f32Mul, f64Mul}},
    {Opcode::neg, {iNeg, iNeg, f32Neg, f64Neg}},
    {Opcode::abs, {iAbs, kNone, f32Abs, f64Abs}},
    {Opcode::minimum, {iMinSigned, iMinUnsigned, f32PseudoMin, f64PseudoMin}},
    {Opcode::maximum, {iMaxSigned, iMaxUnsigned, f32PseudoMax, f64PseudoMax}},
    {Opcode::div, {kNone, kNone, f32Div, f64Div}},
    {Opcode::sqrt, {kNone, kNone, f32Sqrt, f64Sqrt}},
    {Opcode::floor, {kNone, kNone, f32Floor, f64Floor}},
    {Opcode::ceil, {kNone, kNone, f32Ceil, f64Ceil}},
    {Opcode::round, {kNone, kNone, f32Nearest, f64Nearest}},
    {Opcode::equal, {iEqual, iEqual, f32Equal, f64Equal}},
    {Opcode::notEqual, {iNotEqual, iNotEqual, f32NotEqual, f64NotEqual}},
    {Opcode::less, {iLessSigned, iLessUnsigned, f32Less, f64Less}},
    {Opcode::lessEqual, {iLessEqualSigned, iLessEqualUnsigned, f32LessEqual, f64LessEqual}},
    {Opcode::bitAnd, {bitAnd, bitAnd, bitAnd, bitAnd}},
    {Opcode::bitOr, {bitOr, bitOr, bitOr, bitOr}},
    {Opcode::bitXor, {bitXor, bitXor, bitXor, bitXor}},
    {Opcode::bitNot, {bitNot, bitNot, bitNot, bitNot}},
    {Opcode::shiftLeft, {iShiftLeft, iShiftLeft, iShiftLeft, i64ShiftLeft}},
    {Opcode::shiftRight, {iShiftRightSigned, iShiftRight, iShiftRight, i64ShiftRight}},
};

/// By argument and then result type, in the order above.
constexpr std::optional<Simd> kCasts[4][4] = {{kNone, kNone, signedToF32, signedToF64},
                                              {kNone, kNone, unsignedToF32, unsignedToF64},
                                              {f32ToSigned, f32ToUnsigned, kNone, promote},
                                              {f64ToSigned, f64ToUnsigned, demote, kNone}};

size_t columnOf(DType type) { return type == DType::boolean ? 1 : static_cast<size_t>(type) - 1; }

std::optional<Simd> directOf(Opcode opcode, DType type) {
  for (const Direct& row : kDirect) {
    if (row.opcode == opcode) return row.simd[columnOf(type)];
  }
  return kNone;
}

}  // namespace

void ValueEmitter::emit(Register index) {
  const Instruction& instruction = kernel_.code[static_cast<size_t>(index)];
  if (instruction.opcode == Opcode::constant) {
    (*this)[index] = constant(instruction);
  } else {
    (*this)[index] = instruction.opcode == Opcode::cast ? cast(instruction) : elementwise(instruction);
  }
}

Local ValueEmitter::narrow(Register index) {
  Vectors& value = (*this)[index];
  if (value.narrow == kNoLocal) value.narrow = join(value.wide, {0, 2, 4, 6});
  return value.narrow;
}

std::array<Local, 2> ValueEmitter::wide(Register index) {
  Vectors& value = (*this)[index];
  if (!value.isWide()) {
    const std::array<Local, 2> twice{value.narrow, value.narrow};
    value.wide = {join(twice, {0, 0, 1, 1}), join(twice, {2, 2, 3, 3})};
  }
  return value.wide;
}

Local ValueEmitter::join(std::array<Local, 2> halves, std::array<uint8_t, 4> elements) {
  return code_.get(halves[0]).get(halves[1]).shuffle(elements).keep();
}

bool ValueEmitter::isZero(Register index) const {
  const Instruction& instruction = kernel_.code[static_cast<size_t>(index)];
  return instruction.opcode == Opcode::constant && std::bit_cast<uint64_t>(instruction.constant) == 0;
}

Vectors ValueEmitter::constant(const Instruction& instruction) {
  uint64_t bits = 0;
  writeRegister(instruction.type, instruction.constant, &bits);
  return Vectors::splat(code_.vector(instruction.type == DType::float64 ? bits : bits | bits << 32).keep());
}

Vectors ValueEmitter::cast(const Instruction& instruction) {
  const DType from = operandType(kernel_, instruction), to = instruction.type;
  const Vectors source = (*this)[instruction.args[0]];
  const std::optional<Simd> simd = kCasts[columnOf(from)][columnOf(to)];
  if (!simd) return source;
  const auto convert = [&](Local local) { return code_.get(local).op(*simd).keep(); };
  const Local first = convert(from == DType::float64 ? source.wide[0] : source.narrow);
  if (from == DType::float64) {
    if (source.isSplat()) return Vectors::splat(join({first, first}, {0, 0, 0, 0}));
    return {join({first, convert(source.wide[1])}, {0, 1, 4, 5})};
  }
  if (source.isSplat()) return Vectors::splat(first);
  if (to != DType::float64) return {first};
  return {kNoLocal, {first, convert(join({source.narrow, source.narrow}, {2, 3, 2, 3}))}};
}

Vectors ValueEmitter::elementwise(const Instruction& instruction) {
  const auto allArguments = [&](bool (Vectors::*test)() const) {
    return std::all_of(instruction.args.begin(), instruction.args.end(), [&](Register argument) {
      return argument == kNoRegister || ((*this)[argument].*test)();
    });
  };
  const auto emitOn = [&](const auto& localOf) {
    std::array<Local, 3> args{kNoLocal, kNoLocal, kNoLocal};
    for (size_t place = 0; place < 3 && instruction.args[place] != kNoRegister; ++place) {
      args[place] = localOf(instruction.args[place]);
    }
    push(instruction, args);
    return code_.keep();
  };
  const DType type = operandType(kernel_, instruction);
  const bool isSplat = allArguments(&Vectors::isSplat);
  if (!isSplat && (type == DType::float64 || (type == DType::boolean && allArguments(&Vectors::isWide)))) {
    const Local low = emitOn([&](Register argument) { return wide(argument)[0]; });
    return {kNoLocal, {low, emitOn([&](Register argument) { return wide(argument)[1]; })}};
  }
  const Local result = emitOn([&](Register argument) { return narrow(argument); });
  return isSplat ? Vectors::splat(result) : Vectors{result};
}

void ValueEmitter::push(const Instruction& instruction, const std::array<Local, 3>& args) {
  const Opcode opcode = instruction.opcode;
  const DType type = operandType(kernel_, instruction);
  const std::optional<Simd> simd = directOf(opcode, type);
  const Local a = args[0], b = args[1], c = args[2];
  if (opcode == Opcode::select) {
    if (isZero(instruction.args[2])) {
      code_.get(b).get(a).op(bitAnd);
    } else if (isZero(instruction.args[1])) {
      code_.get(c).get(a).op(andNot);
    } else {
      code_.get(b).get(c).get(a).op(bitSelect);
    }
  } else if (isFunction(opcode) || (isShift(opcode) && !(*this)[instruction.args[1]].isSplat())) {
    pushWithSlowPath(instruction, a, b, c);
  } else if (isShift(opcode)) {
    const Instruction& count = kernel_.code[static_cast<size_t>(instruction.args[1])];
    code_.get(a);
    if (count.opcode == Opcode::constant) {
      code_.integer(static_cast<int32_t>(count.constant)).op(*simd);
    } else {
      code_.get(b).firstElement().op(*simd);
    }
  } else if (isFloat(type) && (opcode == Opcode::minimum || opcode == Opcode::maximum)) {
    // That instruction passes on a NaN in `b` alone. All ones are a NaN too.
    code_.get(b).get(a).op(*simd).get(a).get(a).op(*directOf(Opcode::notEqual, type)).op(bitOr);
  } else {
    code_.get(a);
    if (b != kNoLocal) code_.get(b);
    if (simd) code_.op(*simd);
  }
}

void ValueEmitter::pushWithSlowPath(const Instruction& instruction, Local a, Local b, Local fast) {
  const DType type = instruction.type;
  const bool isSplat = (*this)[instruction.args[0]].isSplat() && (*this)[instruction.args[1]].isSplat();
  const Local result = code_.get(fast == kNoLocal ? a : fast).keep();
  if (fast != kNoLocal)
    code_.get(fast).get(fast).op(*directOf(Opcode::notEqual, type)).op(anyTrue).open(Control::if_);
  code_.get(kScratch).get(a).access(store, 0);
  code_.get(kScratch).get(b).access(store, 16);
  code_.get(kScratch).get(result).access(store, 32);
  code_.integer(static_cast<int32_t>(instruction.opcode)).integer(static_cast<int32_t>(type)).get(kScratch);
  code_.integer(isSplat ? 1 : static_cast<int32_t>(16 / registerBytes(type))).callSlowPath();
  code_.get(kScratch)
      .access(isSplat ? (type == DType::float64 ? load64Splat : load32Splat) : load, 0)
      .set(result);
  if (fast != kNoLocal) code_.op(Control::end);
  code_.get(result);
}

}  // namespace gyre::core::jit
