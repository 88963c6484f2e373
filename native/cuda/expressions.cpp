#include "cuda/expressions.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// Registers are declared with their type, so C's own conversion does all but saturate.
std::string conversion(const std::string& value, DType from, DType to) {
  if (to == DType::boolean) return value + " != 0";
  if (isFloat(from) && !isFloat(to))
    return text(to == DType::uint32 ? "saturateToUnsigned(" : "saturateToInt(", value, ")");
  return value;
}

std::string reinterpretation(const std::string& value, DType from, DType to) {
  if (isFloat(from) == isFloat(to)) return value;
  return text(isFloat(to) ? "__uint_as_float(" : "__float_as_uint(", value, ")");
}

const char* operatorFor(Opcode opcode) {
  // clang-format off
  switch (opcode) {
    case Opcode::add: return " + ";
    case Opcode::sub: return " - ";
    case Opcode::mul: return " * ";
    case Opcode::div: return " / ";
    case Opcode::equal: return " == ";
    case Opcode::notEqual: return " != ";
    case Opcode::less: return " < ";
    case Opcode::lessEqual: return " <= ";
    case Opcode::bitAnd: return " & ";
    case Opcode::bitOr: return " | ";
    case Opcode::bitXor: return " ^ ";
    default: return nullptr;
  }
  // clang-format on
}

/// One of CUDA's overloaded functions, or one from device/arithmetic.cuh.
const char* functionFor(Opcode opcode) {
  // clang-format off
  switch (opcode) {
    case Opcode::abs: return "magnitude";
    case Opcode::minimum: return "minimum";
    case Opcode::maximum: return "maximum";
    case Opcode::floorDiv: return "floorDivide";
    case Opcode::mod: return "modulo";
    case Opcode::pow: return "power";
    case Opcode::sqrt: return "sqrt";
    case Opcode::floor: return "floor";
    case Opcode::ceil: return "ceil";
    case Opcode::round: return "rint";
    case Opcode::copySign: return "copysign";
    case Opcode::hypot: return "hypot";
    case Opcode::exp: return "exp";
    case Opcode::expm1: return "expm1";
    case Opcode::log: return "log";
    case Opcode::log1p: return "log1p";
    case Opcode::log2: return "log2";
    case Opcode::log10: return "log10";
    case Opcode::sin: return "sin";
    case Opcode::cos: return "cos";
    case Opcode::tan: return "tan";
    case Opcode::asin: return "asin";
    case Opcode::acos: return "acos";
    case Opcode::atan: return "atan";
    case Opcode::atan2: return "atan2";
    case Opcode::sinh: return "sinh";
    case Opcode::cosh: return "cosh";
    case Opcode::tanh: return "tanh";
    default: failInternally("opcode ", static_cast<int>(opcode), " has no CUDA form");
  }
  // clang-format on
}

}  // namespace

std::string registerName(Register index) { return text("r", index); }

std::string floatLiteral(double value) {
  if (std::isnan(value)) return "notANumber()";
  if (std::isinf(value)) return value < 0 ? "-infinity()" : "infinity()";
  std::array<char, 32> digits{};
  return {
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::scientific).ptr};
}

std::string expressionFor(Opcode opcode, DType type, DType from, const ArgumentNames& arguments) {
  const auto& [a, b, c] = arguments;
  const bool isSigned = type == DType::int32;
  // Signed overflow is undefined in C, and must wrap here.
  const auto wrapping = [&](const std::string& value) {
    return isSigned ? text("unsigned(", value, ")") : value;
  };
  switch (opcode) {
    case Opcode::cast:
      return conversion(a, from, type);
    case Opcode::bitcast:
      return reinterpretation(a, from, type);
    case Opcode::select:
      return text(a, " ? ", b, " : ", c);
    case Opcode::neg:
      return text(isFloat(type) ? "-" : "0U - ", wrapping(a));
    case Opcode::bitNot:
      return text(type == DType::boolean ? "!" : "~", a);
    case Opcode::shiftLeft:
    case Opcode::shiftRight:
      return text(wrapping(a), opcode == Opcode::shiftLeft ? " << (" : " >> (", b, " & 31)");
    default:
      break;
  }
  if (const char* symbol = operatorFor(opcode)) return wrapping(a) + symbol + wrapping(b);
  return text(functionFor(opcode), "(", a, b.empty() ? "" : ", " + b, ")");
}

std::string expressionFor(const Kernel& kernel, const Instruction& instruction) {
  const auto& [opcode, type, args, constant] = instruction;
  if (opcode == Opcode::constant) return conversion(floatLiteral(constant), DType::float64, type);
  if (opcode == Opcode::load) {
    if (!isComplex(kernel.inputs[static_cast<size_t>(args[0])].dtype)) return text("x", args[0]);
    return text("x", args[0], args[1] == 1 ? ".im" : ".re");
  }
  const auto nameOf = [](Register value) { return value == kNoRegister ? "" : registerName(value); };
  return expressionFor(opcode, type, kernel.code[static_cast<size_t>(args[0])].type,
                       {nameOf(args[0]), nameOf(args[1]), nameOf(args[2])});
}

}  // namespace gyre::core::cuda
