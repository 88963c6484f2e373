#include "cuda/expressions.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "cuda/step.hpp"
#include "kernels/opcodes.hpp"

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

/// One from device/arithmetic.cuh, or one of CUDA's that is exact.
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
    default: failInternally("opcode ", static_cast<int>(opcode), " has no CUDA form");
  }
  // clang-format on
}

std::string onBitsOfFloats(Opcode opcode, DType type, const ArgumentNames& arguments) {
  const std::string a = text("bitsOf(", arguments[0], ")"), b = text("bitsOf(", arguments[1], ")");
  if (!isShift(opcode))
    return text("floatOf(", expressionFor(opcode, DType::uint32, DType::uint32, {a, b}), ")");
  return text("floatOf(", a, opcode == Opcode::shiftLeft ? " << (" : " >> (", b, " & ",
              8 * byteSize(type) - 1, "))");
}

/// `fast`, unless the formula gave up.
std::string withSlowPath(Opcode opcode, DType type, const ArgumentNames& arguments) {
  const auto& [a, b, fast] = arguments;
  const std::string exact = opcode == Opcode::mod
                                ? text("exactMod(", a, ", ", b, ")")
                                : text("exactSine(", a, opcode == Opcode::cos ? ", true)" : ", false)");
  return text(fast, " == ", fast, " ? ", fast, " : ", typeName(type), "(", exact, ")");
}

}  // namespace

std::string registerName(Register index) { return text("r", index); }

std::string floatLiteral(double value, DType type) {
  // A NaN may be a mask.
  if (!std::isfinite(value) && type == DType::float64)
    return text("floatOf(", std::to_string(std::bit_cast<uint64_t>(value)), "ULL)");
  if (!std::isfinite(value))
    return text("floatOf(", std::bit_cast<uint32_t>(static_cast<float>(value)), "U)");
  std::array<char, 32> digits{};
  char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::scientific).ptr;
  return text(typeName(type), "(", std::string(digits.data(), end), ")");
}

std::string expressionFor(Opcode opcode, DType type, DType from, const ArgumentNames& arguments) {
  const auto& [a, b, c] = arguments;
  if (isFloat(type) && opcode >= Opcode::bitAnd) return onBitsOfFloats(opcode, type, arguments);
  if (isFunction(opcode) && !c.empty()) return withSlowPath(opcode, type, arguments);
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
  if (opcode == Opcode::constant) {
    return isFloat(type) ? floatLiteral(constant, type)
                         : conversion(floatLiteral(constant, DType::float64), DType::float64, type);
  }
  if (opcode == Opcode::load) {
    if (!isComplex(kernel.inputs[static_cast<size_t>(args[0])].dtype)) return text("x", args[0]);
    return text("x", args[0], args[1] == 1 ? ".im" : ".re");
  }
  const auto nameOf = [](Register value) { return value == kNoRegister ? "" : registerName(value); };
  return expressionFor(opcode, type, kernel.code[static_cast<size_t>(args[0])].type,
                       {nameOf(args[0]), nameOf(args[1]), nameOf(args[2])});
}

}  // namespace gyre::core::cuda
