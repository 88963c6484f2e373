// The seam between a kernel's arithmetic and the traversal of its operands. The interpreter and generated
// code differ only in the former, so they reduce in one order and share work among threads in one way.
#pragma once

#include <cstddef>
#include <memory>

#include "interpreter/runner.hpp"
#include "kernels/queries.hpp"

namespace gyre::core {

/// Elements are computed in multiples of this.
inline constexpr size_t kGranule = 16;

constexpr size_t roundUp(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }
constexpr size_t alignScratch(size_t bytes) { return roundUp(bytes, 64); }

/// A kernel's code, for a block of elements whose operands are packed.
///
/// It works in a frame that begins with the address of each input and then of each output, which the caller
/// keeps up to date. An input that `isShared` is one element; any other operand is an array of them. An
/// output of a kernel that is not a loop may be the very array of an input.
class BlockCode {
 public:
  virtual ~BlockCode() = default;
  virtual size_t frameBytes() const = 0;
  /// Does what is the same for all elements, once the addresses of the shared inputs are set.
  virtual void begin(std::byte* frame) const = 0;
  /// `elements` is a positive multiple of kGranule, and at most the `capacity` that the code was made for.
  virtual void run(std::byte* frame, size_t elements) const = 0;
};

using BlockCompiler = FunctionRef<std::unique_ptr<const BlockCode>(const Kernel& kernel, size_t capacity)>;

std::unique_ptr<const BlockCode> interpretBlocks(const Kernel& kernel, size_t capacity);

/// For a kernel of any number of elements but one. A plain copy needs no code.
std::unique_ptr<const KernelRunner> runInBlocks(const Kernel& kernel, BlockCompiler compile);

}  // namespace gyre::core
