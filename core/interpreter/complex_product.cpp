#include "interpreter/complex_product.hpp"

#include "kernels/queries.hpp"

namespace gyre::core {

std::optional<std::array<Register, 2>> factorsOfComplexProduct(const Kernel& kernel) {
  if (kernel.outputs.size() != 1 || !kernel.outputs[0].value.isComplex()) return {};
  const auto at = [&](Register index) -> const Instruction& {
    return kernel.code[static_cast<size_t>(index)];
  };
  const Instruction &re = at(kernel.outputs[0].value.re), &im = at(kernel.outputs[0].value.im);
  if (re.opcode != Opcode::sub || im.opcode != Opcode::add) return {};

  const auto isPart = [&](Register index, Register input, Register part) {
    const Instruction& load = at(index);
    return load.opcode == Opcode::load && load.args[0] == input && load.args[1] == part &&
           !isShared(kernel, kernel.inputs[static_cast<size_t>(input)]);
  };
  const auto isTerm = [&](Register index, Register a, Register partOfA, Register b, Register partOfB) {
    const Instruction& term = at(index);
    return term.opcode == Opcode::mul &&
           ((isPart(term.args[0], a, partOfA) && isPart(term.args[1], b, partOfB)) ||
            (isPart(term.args[1], a, partOfA) && isPart(term.args[0], b, partOfB)));
  };

  // The first term says which inputs they would be.
  const Instruction& first = at(re.args[0]);
  if (first.opcode != Opcode::mul) return {};
  const Register x = at(first.args[0]).args[0], y = at(first.args[1]).args[0];
  for (const auto& [a, b] : {std::array{x, y}, std::array{y, x}}) {
    if (isTerm(re.args[0], a, 0, b, 0) && isTerm(re.args[1], a, 1, b, 1) && isTerm(im.args[0], a, 0, b, 1) &&
        isTerm(im.args[1], a, 1, b, 0))
      return std::array{a, b};
  }
  return {};
}

}  // namespace gyre::core
