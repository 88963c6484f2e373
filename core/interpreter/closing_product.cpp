#include "interpreter/closing_product.hpp"

#include <algorithm>
#include <numeric>

namespace gyre::core {
namespace {

using Factors = std::array<Register, 2>;

const Instruction& at(const Kernel& kernel, Register index) {
  return kernel.code[static_cast<size_t>(index)];
}

/// Both orders of a product's factors; none for any other instruction.
std::vector<Factors> factorsOf(const Kernel& kernel, Register index) {
  const Instruction& product = at(kernel, index);
  if (product.opcode != Opcode::mul) return {};
  return {{product.args[0], product.args[1]}, {product.args[1], product.args[0]}};
}

bool isProductOf(const Kernel& kernel, Register index, Factors factors) {
  const std::vector<Factors> orders = factorsOf(kernel, index);
  return std::find(orders.begin(), orders.end(), factors) != orders.end();
}

std::optional<ClosingProduct> matchScaled(const Kernel& kernel, Element value) {
  for (const auto [a, factor] : factorsOf(kernel, value.re)) {
    for (const auto [b, other] : factorsOf(kernel, value.im)) {
      if (factor == other)
        return {{BlockForm::packScaled, {a, b, factor, kNoRegister}, {value.re, value.im}}};
    }
  }
  return {};
}

/// (ac - bd) + i(ad + bc).
std::optional<ClosingProduct> matchProduct(const Kernel& kernel, Element value) {
  const Instruction &re = at(kernel, value.re), &im = at(kernel, value.im);
  if (re.opcode != Opcode::sub || im.opcode != Opcode::add) return {};
  for (const auto [a, c] : factorsOf(kernel, re.args[0])) {
    for (const auto [b, d] : factorsOf(kernel, re.args[1])) {
      if (isProductOf(kernel, im.args[0], {a, d}) && isProductOf(kernel, im.args[1], {b, c})) {
        return {{BlockForm::packProduct,
                 {a, b, c, d},
                 {value.re, value.im, re.args[0], re.args[1], im.args[0], im.args[1]}}};
      }
    }
  }
  return {};
}

bool isSelfContained(const Kernel& kernel, const ClosingProduct& product) {
  const auto isAbsorbed = [&](Register index) {
    return std::find(product.absorbed.begin(), product.absorbed.end(), index) != product.absorbed.end();
  };
  for (Register index = 0; static_cast<size_t>(index) < kernel.code.size(); ++index) {
    const std::array<Register, 3> reads = readsOf(at(kernel, index));
    if (!isAbsorbed(index) && std::any_of(reads.begin(), reads.end(), isAbsorbed)) return false;
  }
  return std::none_of(product.args.begin(), product.args.end(), isAbsorbed);
}

/// The array of complex numbers whose parts these are, or kNoRegister.
Register packedInput(const Kernel& kernel, Register re, Register im) {
  const Instruction &first = at(kernel, re), &second = at(kernel, im);
  const bool areParts = first.opcode == Opcode::load && second.opcode == Opcode::load &&
                        first.args[0] == second.args[0] && first.args[1] == 0 && second.args[1] == 1;
  return areParts && !isShared(kernel, kernel.inputs[static_cast<size_t>(first.args[0])]) ? first.args[0]
                                                                                          : kNoRegister;
}

}  // namespace

std::optional<ClosingProduct> closingProduct(const Kernel& kernel) {
  if (kernel.outputs.size() != 1 || !kernel.outputs[0].value.isComplex()) return {};
  std::optional<ClosingProduct> product = matchProduct(kernel, kernel.outputs[0].value);
  if (product) {
    const auto [a, b, c, d] = product->args;
    const Register first = packedInput(kernel, a, b), second = packedInput(kernel, c, d);
    if (first != kNoRegister && second != kNoRegister) {
      std::vector<Register> all(kernel.code.size());
      std::iota(all.begin(), all.end(), 0);
      return {{BlockForm::productOfPacked, {first, second}, std::move(all)}};
    }
  } else {
    product = matchScaled(kernel, kernel.outputs[0].value);
  }
  return product && isSelfContained(kernel, *product) ? product : std::nullopt;
}

}  // namespace gyre::core
