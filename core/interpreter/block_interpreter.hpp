#pragma once

#include <optional>
#include <vector>

#include "interpreter/block_ops.hpp"

namespace gyre::core {

constexpr size_t roundUp(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }
constexpr size_t alignScratch(size_t bytes) { return roundUp(bytes, 64); }

/// Runs a kernel's code on a block of elements whose operands are packed.
///
/// It works in a frame that begins with the address of each input and then of each output, which the caller
/// keeps up to date. An input that `isShared` is one element; any other operand is an array of them. An
/// output of a kernel that is not a loop may be the very array of an input.
class BlockInterpreter {
 public:
  BlockInterpreter(const Kernel& kernel, size_t capacity);

  size_t frameBytes() const { return tableBytes() + arrayBytes_; }
  /// Does what is the same for all elements, once the addresses of the shared inputs are set.
  void begin(std::byte* frame) const;
  /// `elements` is a positive multiple of kGranule, and at most the `capacity`.
  void run(std::byte* frame, size_t elements) const {
    for (const BlockInstruction& lowered : instructions_)
      lowered.run(lowered, reinterpret_cast<std::byte**>(frame), elements);
  }

 private:
  friend class BlockLowering;

  /// Fills a granule with a constant, or with a part of a shared input.
  struct Fill {
    uint32_t slot = 0;
    DType type = DType::float32;
    std::optional<uint32_t> input;
    uint32_t offset = 0;
    uint64_t bits = 0;
  };

  /// The frame holds an address for each slot, operands first, and then the arrays of the other slots.
  size_t tableBytes() const { return alignScratch((operands_ + offsets_.size()) * sizeof(std::byte*)); }

  size_t operands_ = 0;
  std::vector<size_t> offsets_;
  size_t arrayBytes_ = 0;
  std::vector<Fill> fills_;
  std::vector<BlockInstruction> sharedInstructions_, instructions_;
};

}  // namespace gyre::core
