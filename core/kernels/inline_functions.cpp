#include "kernels/inline_functions.hpp"

#include <utility>

#include "kernels/functions-inl.hpp"
#include "kernels/kernel_builder.hpp"

namespace gyre::core {
namespace {

namespace formulas = HWY_NAMESPACE::formulas;

/// Formulas name constants with no value at hand to reach a builder through.
thread_local KernelBuilder* recording = nullptr;

[[gnu::noinline]] Register record(Opcode opcode, Register a, Register b = kNoRegister,
                                  Register c = kNoRegister) {
  return recording->op(opcode, a, b, c);
}

struct RecordedMask {
  Register id;

  RecordedMask operator&(RecordedMask other) const { return {record(Opcode::bitAnd, id, other.id)}; }
  RecordedMask operator|(RecordedMask other) const { return {record(Opcode::bitOr, id, other.id)}; }
  RecordedMask operator!() const { return {record(Opcode::bitNot, id)}; }
};

/// A float whose operations append instructions.
template <class T>
struct Recorded {
  using Scalar = T;

  Register id;

  Recorded(std::in_place_t /*tag*/, Register id) : id(id) {}
  // NOLINTNEXTLINE(google-explicit-constructor): formulas use numbers
  Recorded(double value) : id(constant(value)) {}

  [[gnu::noinline]] static Register constant(double value) {
    return recording->constant(sizeof(T) == 4 ? DType::float32 : DType::float64, value);
  }
  Recorded with(Opcode opcode, Register b = kNoRegister, Register c = kNoRegister) const {
    return {std::in_place, record(opcode, id, b, c)};
  }

  Recorded operator+(Recorded other) const { return with(Opcode::add, other.id); }
  Recorded operator-(Recorded other) const { return with(Opcode::sub, other.id); }
  Recorded operator*(Recorded other) const { return with(Opcode::mul, other.id); }
  Recorded operator/(Recorded other) const { return with(Opcode::div, other.id); }
  Recorded operator&(Recorded other) const { return with(Opcode::bitAnd, other.id); }
  Recorded operator|(Recorded other) const { return with(Opcode::bitOr, other.id); }
  Recorded operator^(Recorded other) const { return with(Opcode::bitXor, other.id); }
  Recorded operator-() const { return with(Opcode::neg); }
  RecordedMask operator==(Recorded other) const { return {record(Opcode::equal, id, other.id)}; }
  RecordedMask operator!=(Recorded other) const { return {record(Opcode::notEqual, id, other.id)}; }
  RecordedMask operator<(Recorded other) const { return {record(Opcode::less, id, other.id)}; }
  RecordedMask operator>(Recorded other) const { return other < *this; }
  RecordedMask operator>=(Recorded other) const { return {record(Opcode::lessEqual, other.id, id)}; }

  template <int kCount>
  Recorded shiftLeft() const {
    return with(Opcode::shiftLeft, recording->constant(DType::uint32, kCount));
  }
  template <int kCount>
  Recorded shiftRight() const {
    return with(Opcode::shiftRight, recording->constant(DType::uint32, kCount));
  }

  friend Recorded select(RecordedMask mask, Recorded yes, Recorded no) {
    return {std::in_place, record(Opcode::select, mask.id, yes.id, no.id)};
  }
  friend Recorded abs(Recorded x) { return x.with(Opcode::abs); }
  friend Recorded sqrt(Recorded x) { return x.with(Opcode::sqrt); }
  friend Recorded floor(Recorded x) { return x.with(Opcode::floor); }
  friend Recorded copySign(Recorded size, Recorded sign) { return size.with(Opcode::copySign, sign.id); }
  friend Recorded exactWhereNaN(Recorded fast, Opcode opcode, Recorded a, Recorded b) {
    return a.with(opcode, b.id, fast.id);
  }
};

template <Opcode kOpcode, class T>
Register recordFormula(Register a, Register b) {
  if constexpr (!isFunction(kOpcode)) {
    return kNoRegister;
  } else if constexpr (kOpcode == Opcode::pow && std::is_same_v<T, float>) {
    const Recorded<double> base(std::in_place, recording->cast(a, DType::float64));
    const Recorded<double> exponent(std::in_place, recording->cast(b, DType::float64));
    return recording->cast(formulas::pow<true>(base, exponent).id, DType::float32);
  } else {
    return formulas::evaluate<kOpcode, Recorded<T>>({std::in_place, a}, {std::in_place, b}).id;
  }
}

template <class T>
struct FormulaRecorders {
  template <Opcode kOpcode>
  static constexpr auto entry() {
    return &recordFormula<kOpcode, T>;
  }
};

}  // namespace

Kernel inlineFunctions(const Kernel& kernel) {
  return rewriteKernel(kernel, [&](KernelBuilder& builder, const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (!isFloat(instruction.type) || !isFunction(opcode)) return builder.append(instruction);
    recording = &builder;
    const Register a = instruction.args[0], b = instruction.args[1];
    return instruction.type == DType::float32 ? lookUp<FormulaRecorders<float>>(opcode)(a, b)
                                              : lookUp<FormulaRecorders<double>>(opcode)(a, b);
  });
}

}  // namespace gyre::core
