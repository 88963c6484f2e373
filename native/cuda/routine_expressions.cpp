#include "cuda/routine_expressions.hpp"

#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

/// An address is written as an unsigned number is, with C's plain operators and conversions.
DType writtenAs(code::Kind kind) { return kind == code::Kind::address ? DType::uint32 : dtypeOf(kind); }

}  // namespace

const char* typeName(code::Kind kind) {
  return kind == code::Kind::address ? "Long" : typeName(dtypeOf(kind));
}

std::string literalOf(const code::Statement& constant) {
  const char* type = typeName(constant.kind);
  if (!isFloat(constant.kind)) return text(type, "(", constant.number, ")");
  return floatLiteral(constant.value(), dtypeOf(constant.kind));
}

std::string expressionFor(const code::Statement& statement, code::Kind from, const ArgumentNames& arguments) {
  const auto& [a, b, c] = arguments;
  if (statement.action == code::Action::mulAdd) return text("fma(", a, ", ", b, ", ", c, ")");
  if (statement.kind == code::Kind::int32 && statement.opcode == Opcode::shiftRight)
    return text(a, " >> (", b, " & 31)");
  return expressionFor(statement.opcode, writtenAs(statement.kind), writtenAs(from), arguments);
}

}  // namespace gyre::core::cuda
