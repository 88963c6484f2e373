// Kernels with their operands, seeded random ones, and plain host code that says what they should give.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "interpreter/runner.hpp"
#include "kernels/kernel_builder.hpp"

namespace gyre::core::testing {

/// An operand's memory, with unused bytes around and between its elements.
struct Array {
  Array(DType dtype, const std::vector<int64_t>& shape, const std::vector<int64_t>& strides);

  double get(int64_t element, int part = 0) const;
  void set(int64_t element, int part, double value);

  DType dtype;
  std::vector<std::byte> bytes;
  size_t origin = 0;
};

struct KernelCase {
  Kernel kernel;
  /// Inputs, then the outputs that have memory of their own.
  std::vector<Array> arrays;
  std::vector<size_t> arrayOfOutput;
  int64_t leading = 1;
  /// How often `runCase` saw work handed to several workers.
  int parallelRuns = 0;

  Array& output(size_t index) { return arrays[arrayOfOutput[index]]; }
};

std::vector<int64_t> packedStrides(const std::vector<int64_t>& shape);
/// Gives the kernel operands. In a loop, the outputs are the first inputs.
KernelCase caseOf(Kernel kernel);

/// A loop in which each element counts from 0 to `trips`, in output 1.
KernelCase countingLoop(int64_t elements, int32_t trips);

/// Runs to the end, with `budget` for each call, and says how many calls that took. Tasks run last to first.
int64_t runCase(const KernelRunner& runner, KernelCase& subject, size_t workers = 1,
                int64_t budget = 1 << 30);

/// Empty if all bytes are the same, NaN payloads aside.
std::string difference(const KernelCase& expected, const KernelCase& actual);
/// Empty if `after` is what a plain loop makes of `before`: to the bit, but for rounding in reductions.
std::string differenceFromHost(const KernelCase& before, const KernelCase& after);

enum class KernelKind : uint8_t { map, reduction, loop };

/// Without `approximate` it has only opcodes whose result is fixed to the bit.
KernelCase randomCase(uint32_t seed, KernelKind kind, bool approximate);

/// Calls `body` with each set of vector instructions that this processor has.
void forEachTarget(const std::function<void()>& body);

struct FunctionError {
  double ulps = 0;
  double a = 0, b = 0;
};

/// A kernel that applies the opcode to special values and to random ones of every size.
KernelCase functionCase(Opcode opcode, DType type, int64_t samples);
/// `functionCase` for ever larger angles from zero up, with a huge one and a NaN late among them.
KernelCase growingAngles(Opcode opcode, DType type);
/// Against the C library in long double. A wrong NaN, infinity or sign of zero is an infinite error.
FunctionError worstError(Opcode opcode, KernelCase& done);

/// The float opcodes that are not rounded exactly, with the most ulps that each may be off.
struct FunctionRow {
  const char* name;
  Opcode opcode;
  int arguments;
  double ulps;
  long double (*reference)(long double, long double);
};
const std::vector<FunctionRow>& functionRows();

}  // namespace gyre::core::testing
