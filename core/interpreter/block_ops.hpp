// The interpreter's instruction set: each operation runs over a block of elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/opcodes.hpp"

namespace gyre::core {

/// Elements are computed in multiples of this.
inline constexpr size_t kGranule = 16;

struct BlockInstruction;

/// `slots` holds the address of each array. Only whole granules may be asked for, except of the functions,
/// which stop after the vector that holds the last element. A result may overwrite an argument of its own
/// size.
using BlockOp = void (*)(const BlockInstruction& instruction, std::byte* const* slots, size_t elements);

struct BlockInstruction {
  struct Argument {
    uint32_t slot = 0;
    /// The elements from one granule to the next: 0 for a value that all elements share, which fills one
    /// granule.
    uint32_t advance = kGranule;
  };

  BlockOp run = nullptr;
  std::array<uint32_t, 2> results{};
  std::array<Argument, 3> args{};
};

/// Instructions that are not opcodes.
enum class BlockForm : uint8_t {
  copy,
  unpack,          ///< bytes to a bool, or complex numbers to two results
  pack,            ///< the reverse
  complexProduct,  ///< of two arrays of complex numbers, with no unpacking
};

/// These choose the widest vectors that the processor has. `type` is the `operandType`.
BlockOp blockOp(Opcode opcode, DType type);
BlockOp blockOp(BlockForm form, DType type);
BlockOp blockCast(DType from, DType to);

}  // namespace gyre::core
