// Most kernels between two FFTs end in a complex product, which the interpreter does in one pass.
#pragma once

#include <optional>
#include <vector>

#include "interpreter/block_ops.hpp"

namespace gyre::core {

struct ClosingProduct {
  BlockForm form;
  /// Registers, or for `productOfPacked` inputs.
  std::array<Register, 4> args;
  /// The instructions that it stands for, which nothing else reads.
  std::vector<Register> absorbed;
};

/// Nothing unless the kernel's only output is such a product.
std::optional<ClosingProduct> closingProduct(const Kernel& kernel);

}  // namespace gyre::core
