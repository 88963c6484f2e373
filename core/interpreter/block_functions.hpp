#pragma once

#include "interpreter/block_ops.hpp"

namespace gyre::core {

/// For a float type and an opcode that `isFunction`. Both `sin` and `cos` give the sine and then the cosine.
BlockOp blockFunction(Opcode opcode, DType type);

}  // namespace gyre::core
