#include "cuda/routine_expressions.hpp"

#include <cmath>

#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// An address is written as an unsigned number is, with C's plain operators and conversions.
DType writtenAs(code::Kind kind) { return kind == code::Kind::address ? DType::uint32 : dtypeOf(kind); }

std::string onBitsOfFloats(Opcode opcode, code::Kind kind, const ArgumentNames& arguments) {
  const std::string a = text("bitsOf(", arguments[0], ")"), b = text("bitsOf(", arguments[1], ")");
  if (!isShift(opcode))
    return text("floatOf(", expressionFor(opcode, DType::uint32, DType::uint32, {a, b}), ")");
  return text("floatOf(", a, opcode == Opcode::shiftLeft ? " << (" : " >> (", b, " & ",
              8 * code::bytesOf(kind) - 1, "))");
}

}  // namespace

const char* typeName(code::Kind kind) {
  return kind == code::Kind::address ? "Long" : typeName(dtypeOf(kind));
}

std::string literalOf(const code::Statement& constant) {
  const char* type = typeName(constant.kind);
  if (!isFloat(constant.kind)) return text(type, "(", constant.number, ")");
  const double value = constant.value();
  if (std::isfinite(value)) return text(type, "(", floatLiteral(value), ")");
  // A NaN may be a mask.
  if (constant.kind == code::Kind::float64)
    return text("floatOf(", std::to_string(std::bit_cast<uint64_t>(value)), "ULL)");
  return text("floatOf(", std::bit_cast<uint32_t>(static_cast<float>(value)), "U)");
}

std::string expressionFor(const code::Statement& statement, code::Kind from, const ArgumentNames& arguments) {
  const auto& [a, b, c] = arguments;
  if (statement.action == code::Action::mulAdd) return text("fma(", a, ", ", b, ", ", c, ")");
  if (isFloat(statement.kind) && statement.opcode >= Opcode::bitAnd)
    return onBitsOfFloats(statement.opcode, statement.kind, arguments);
  if (statement.kind == code::Kind::int32 && statement.opcode == Opcode::shiftRight)
    return text(a, " >> (", b, " & 31)");
  return expressionFor(statement.opcode, writtenAs(statement.kind), writtenAs(from), arguments);
}

}  // namespace gyre::core::cuda
