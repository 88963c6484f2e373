#include "jit/arithmetic.hpp"

#include <optional>

#include "base/error.hpp"
#include "base/function_ref.hpp"

namespace gyre::core::jit {
namespace {

using code::Kind;
using code::kNoId;
using enum Simd;

constexpr std::optional<Simd> kNone;

struct Direct {
  Opcode opcode;
  /// For int32, uint32, float32 and float64. A bool counts as a uint32, and an address as an int32.
  std::array<std::optional<Simd>, 4> simd;
  std::array<Plain, 2> plain;
};

constexpr Direct kDirect[] = {
    {Opcode::add, {iAdd, iAdd, f32Add, f64Add}, {Plain::add, Plain::add}},
    {Opcode::sub, {iSub, iSub, f32Sub, f64Sub}, {Plain::sub, Plain::sub}},
    {Opcode::mul, {iMul, iMul, f32Mul, f64Mul}, {Plain::mul, Plain::mul}},
    {Opcode::neg, {iNeg, iNeg, f32Neg, f64Neg}},
    {Opcode::abs, {iAbs, kNone, f32Abs, f64Abs}},
    {Opcode::minimum, {iMinSigned, iMinUnsigned, f32PseudoMin, f64PseudoMin}},
    {Opcode::maximum, {iMaxSigned, iMaxUnsigned, f32PseudoMax, f64PseudoMax}},
    {Opcode::floorDiv, {}, {Plain::divUnsigned, Plain::divUnsigned}},
    {Opcode::div, {kNone, kNone, f32Div, f64Div}},
    {Opcode::sqrt, {kNone, kNone, f32Sqrt, f64Sqrt}},
    {Opcode::floor, {kNone, kNone, f32Floor, f64Floor}},
    {Opcode::ceil, {kNone, kNone, f32Ceil, f64Ceil}},
    {Opcode::round, {kNone, kNone, f32Nearest, f64Nearest}},
    {Opcode::equal, {iEqual, iEqual, f32Equal, f64Equal}, {Plain::equal, Plain::equal}},
    {Opcode::notEqual, {iNotEqual, iNotEqual, f32NotEqual, f64NotEqual}, {Plain::notEqual, Plain::notEqual}},
    {Opcode::less, {iLessSigned, iLessUnsigned, f32Less, f64Less}, {Plain::lessSigned, Plain::lessUnsigned}},
    {Opcode::lessEqual,
     {iLessEqualSigned, iLessEqualUnsigned, f32LessEqual, f64LessEqual},
     {Plain::lessEqualSigned, Plain::lessEqualUnsigned}},
    {Opcode::bitAnd, {bitAnd, bitAnd, bitAnd, bitAnd}, {Plain::bitAnd, Plain::bitAnd}},
    {Opcode::bitOr, {bitOr, bitOr, bitOr, bitOr}, {Plain::bitOr, Plain::bitOr}},
    {Opcode::bitXor, {bitXor, bitXor, bitXor, bitXor}, {Plain::bitXor, Plain::bitXor}},
    {Opcode::bitNot, {bitNot, bitNot, bitNot, bitNot}},
    {Opcode::shiftLeft,
     {iShiftLeft, iShiftLeft, iShiftLeft, i64ShiftLeft},
     {Plain::shiftLeft, Plain::shiftLeft}},
    {Opcode::shiftRight,
     {iShiftRightSigned, iShiftRight, iShiftRight, i64ShiftRight},
     {Plain::shiftRightSigned, Plain::shiftRight}},
};

/// By argument and then result type, in the order above.
constexpr std::optional<Simd> kCasts[4][4] = {{kNone, kNone, signedToF32, signedToF64},
                                              {kNone, kNone, unsignedToF32, unsignedToF64},
                                              {f32ToSigned, f32ToUnsigned, kNone, promote},
                                              {f64ToSigned, f64ToUnsigned, demote, kNone}};

size_t columnOf(Kind kind) {
  if (kind == Kind::address) return 0;
  return kind == Kind::boolean ? 1 : static_cast<size_t>(kind) - 1;
}

const Direct& directOf(Opcode opcode) {
  for (const Direct& row : kDirect) {
    if (row.opcode == opcode) return row;
  }
  failInternally("a routine was not expanded");
}

class ArithmeticPrinter {
 public:
  ArithmeticPrinter(const code::Routine& routine, Id id, Registers& registers, Assembler& code)
      : routine_(routine),
        statement_(routine[id]),
        id_(id),
        a_(statement_.args[0]),
        b_(statement_.args[1]),
        c_(statement_.args[2]),
        given_(routine[a_].kind),
        registers_(registers),
        code_(code) {}

  void print(bool fuses) {
    const Opcode opcode = statement_.opcode;
    if (opcode == Opcode::cast || opcode == Opcode::bitcast) return convert();
    const Form form = chooseForm();
    registers_.define(id_, form, [&](int32_t part) {
      const auto push = [&](Id id) {
        registers_.pushPart(id, form == Form::splat ? Form::narrow : form, part);
      };
      if (form == Form::integer) return pushOnIntegers();
      statement_.action == code::Action::mulAdd ? pushMulAdd(push, fuses) : pushOnVectors(push);
    });
  }

 private:
  using Push = FunctionRef<void(Id)>;

  Form chooseForm() const {
    bool areSplats = true, areMasks = given_ == Kind::boolean && statement_.kind == Kind::boolean,
         areWide = areMasks;
    statement_.forEachUse([&](Id id) {
      areSplats &= registers_[id].form <= Form::splat;
      areMasks &= registers_[id].form != Form::integer;
      areWide &= registers_[id].form != Form::narrow;
    });
    if (statement_.width == 1 && !isFloat(statement_.kind) && !isFloat(given_) && !areMasks)
      return Form::integer;
    if (areSplats) return Form::splat;
    return statement_.kind == Kind::float64 || given_ == Kind::float64 || areWide ? Form::wide : Form::narrow;
  }

  void pushOnIntegers() {
    const auto push = [&](std::initializer_list<Id> ids) -> Assembler& {
      for (const Id id : ids) id == kNoId ? static_cast<void>(code_.integer(0)) : registers_.pushInteger(id);
      return code_;
    };
    const Plain less = directOf(Opcode::less).plain[columnOf(given_)];
    switch (statement_.opcode) {
      case Opcode::select:
        push({b_, c_, a_}).op(Plain::select);
        break;
      case Opcode::minimum:
        push({a_, b_, a_, b_}).op(less).op(Plain::select);
        break;
      case Opcode::maximum:
        push({a_, b_, b_, a_}).op(less).op(Plain::select);
        break;
      case Opcode::neg:
        push({kNoId, a_}).op(Plain::sub);
        break;
      case Opcode::abs:
        push({kNoId, a_}).op(Plain::sub);
        push({a_, a_, kNoId}).op(less).op(Plain::select);
        break;
      case Opcode::bitNot:
        given_ == Kind::boolean ? push({a_}).op(Plain::isZero) : push({a_}).integer(-1).op(Plain::bitXor);
        break;
      default:
        push({a_, b_}).op(directOf(statement_.opcode).plain[columnOf(given_)]);
    }
  }

  void pushMulAdd(Push push, bool fuses) {
    const bool isWide = given_ == Kind::float64;
    push(a_), push(b_);
    if (!fuses) code_.op(isWide ? f64Mul : f32Mul);
    push(c_);
    code_.op(fuses ? (isWide ? f64RelaxedMulAdd : f32RelaxedMulAdd) : (isWide ? f64Add : f32Add));
  }

  void pushSelection(Push push) {
    // The larger or the smaller of two floats, as a formula clamps.
    if (const code::Statement& test = routine_[a_]; test.opcode == Opcode::less && isFloat(statement_.kind)) {
      const bool isLarger = test.args[0] == c_ && test.args[1] == b_;
      if (isLarger || (test.args[0] == b_ && test.args[1] == c_)) {
        push(c_), push(b_);
        code_.op(*directOf(isLarger ? Opcode::maximum : Opcode::minimum).simd[columnOf(statement_.kind)]);
        return;
      }
    }
    const auto isZero = [&](Id id) {
      return routine_.constantOf(id) != nullptr && routine_.constantOf(id)->number == 0;
    };
    if (!isZero(b_)) push(b_);
    if (isZero(b_) || !isZero(c_)) push(c_);
    push(a_);
    code_.op(isZero(b_) ? andNot : (isZero(c_) ? bitAnd : bitSelect));
  }

  void pushOnVectors(Push push) {
    const Opcode opcode = statement_.opcode;
    if (opcode == Opcode::select) return pushSelection(push);
    const std::optional<Simd> simd = directOf(opcode).simd[columnOf(given_)];
    if (isFloat(given_) && (opcode == Opcode::minimum || opcode == Opcode::maximum)) {
      // That instruction passes on a NaN in its first argument alone. All ones are a NaN too.
      const auto mayBeNaN = [&](Id id) {
        return routine_.constantOf(id) == nullptr ||
               routine_.constantOf(id)->value() != routine_.constantOf(id)->value();
      };
      const bool swaps = !mayBeNaN(b_) && routine_.constantOf(b_)->value() != 0;
      push(swaps ? a_ : b_), push(swaps ? b_ : a_);
      code_.op(*simd);
      if (swaps || !mayBeNaN(a_)) return;
      push(a_), push(a_);
      code_.op(*directOf(Opcode::notEqual).simd[columnOf(given_)]).op(bitOr);
      return;
    }
    push(a_);
    if (b_ != kNoId) isShift(opcode) ? registers_.pushInteger(routine_.splatOf(b_)) : push(b_);
    if (simd) code_.op(*simd);
  }

  void convert() {
    const Kind kind = statement_.kind;
    const Held& source = registers_[a_];
    const std::optional<Simd> simd =
        statement_.opcode == Opcode::cast ? kCasts[columnOf(given_)][columnOf(kind)] : kNone;
    const auto push = [&](int32_t part) -> Assembler& {
      registers_.pushPart(a_, given_ == Kind::float64 ? Form::wide : Form::narrow, part);
      return code_;
    };

    if (statement_.width == 1 && !isFloat(kind)) {
      return registers_.define(id_, Form::integer, [&](int32_t) {
        if (!simd) return registers_.pushInteger(a_);
        push(0)
            .op(given_ == Kind::float64 ? f64ExtractLane : f32ExtractLane)
            .number(0)
            .truncate(given_ == Kind::float64, kind == Kind::uint32);
      });
    }
    const Form form = source.form <= Form::splat ? Form::splat : Registers::usualForm(kind, statement_.width);
    registers_.define(id_, form, [&](int32_t part) {
      if (given_ == Kind::float64) {
        const auto last = static_cast<int32_t>(source.parts.size()) - 1;
        for (const int32_t half : {2 * part, 2 * part + 1}) push(std::min(half, last)).op(*simd);
        code_.shuffle({0, 1, 4, 5});
        return;
      }
      const bool widens = kind == Kind::float64;
      push(widens ? part / 2 : part);
      if (widens && part % 2 == 1) push(part / 2).shuffle({2, 3, 2, 3});
      if (simd) code_.op(*simd);
    });
  }

  const code::Routine& routine_;
  const code::Statement& statement_;
  Id id_, a_, b_, c_;
  Kind given_;
  Registers& registers_;
  Assembler& code_;
};

}  // namespace

void printArithmetic(const code::Routine& routine, Id id, Registers& registers, Assembler& code, bool fuses) {
  ArithmeticPrinter(routine, id, registers, code).print(fuses);
}

}  // namespace gyre::core::jit
