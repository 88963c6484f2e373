#include "jit/functions.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/function_ref.hpp"
#include "jit/value_emitter.hpp"
#include "kernels/fast_paths.hpp"
#include "kernels/opcodes.hpp"
#include "kernels/queries.hpp"
#include "kernels/streams.hpp"

namespace gyre::core::jit {
namespace {

constexpr Local kInputs = 0, kOutputs = 1, kCount = 3;
/// The elements or trips done so far. Each operand's address follows it.
constexpr Local kDone = Assembler::kParameters;

/// Longer code is emitted once only.
constexpr size_t kLongestRepeated = 300;

constexpr std::array<uint8_t, 4> kZipLow{0, 4, 1, 5}, kZipHigh{2, 6, 3, 7};
constexpr std::array<uint8_t, 4> kLowHalves{0, 1, 4, 5}, kHighHalves{2, 3, 6, 7};

Local inputAddress(size_t input) { return kDone + 1 + static_cast<Local>(input); }

/// Code that has loaded the operands' addresses.
Assembler beginFunction(const Kernel& kernel) {
  const size_t inputs = kernel.inputs.size(), operands = inputs + kernel.outputs.size();
  Assembler code(static_cast<uint32_t>(1 + operands));
  for (size_t operand = 0; operand < operands; ++operand) {
    const size_t place = operand < inputs ? operand : operand - inputs;
    code.get(operand < inputs ? kInputs : kOutputs).loadInteger(static_cast<uint32_t>(4 * place));
    code.set(inputAddress(operand));
  }
  return code;
}

class FunctionEmitter {
 protected:
  FunctionEmitter(const Kernel& kernel, Assembler& code, std::vector<bool> invariant)
      : kernel_(kernel), code_(code), values_(kernel, code), invariant_(std::move(invariant)) {
    forEachInstruction(true, [&](Register index, const Instruction& instruction) {
      instruction.opcode == Opcode::load ? loadSplat(index, instruction) : values_.emit(index);
    });
  }

  Local outputAddress(size_t output) const { return inputAddress(kernel_.inputs.size() + output); }

  template <class Visit>
  void forEachInstruction(bool invariant, const Visit& visit) {
    for (size_t index = 0; index < kernel_.code.size(); ++index) {
      if (invariant_[index] == invariant) visit(static_cast<Register>(index), kernel_.code[index]);
    }
  }

  void loadSplat(Register index, const Instruction& load) {
    const auto offset = static_cast<uint32_t>(static_cast<size_t>(load.args[1]) * registerBytes(load.type));
    code_.get(inputAddress(static_cast<size_t>(load.args[0])));
    if (load.type == DType::boolean) {
      code_.access(Simd::load8Splat, 0).vector(0).op(Simd::iNotEqual);
    } else {
      code_.access(load.type == DType::float64 ? Simd::load64Splat : Simd::load32Splat, offset);
    }
    values_[index] = Vectors::splat(code_.keep());
  }

  /// Counts `amount` as done, and leaves on the stack whether there is more to do.
  void advance(int32_t amount) {
    code_.get(kDone).integer(amount).op(Control::add).set(kDone);
    code_.get(kDone).get(kCount).op(Control::lessUnsigned);
  }

  const Kernel& kernel_;
  Assembler& code_;
  ValueEmitter values_;

 private:
  std::vector<bool> invariant_;
};

/// An iteration takes `groups` of four elements, with the instructions of so many at a time interleaved.
struct Iteration {
  uint32_t groups = 1, interleaved = 1;
};

/// Short code takes a whole granule at a time, which saves on addresses and packs bools at once. A long chain
/// of dependent instructions is more than a processor overlaps by itself, so groups are interleaved.
Iteration iterationFor(const Kernel& kernel, bool isFastPath) {
  constexpr size_t kLongestUnrolled = 48, kLongestOverlapped = 10;
  const size_t length = kernel.code.size();
  if (!isFastPath && length <= kLongestUnrolled && longestChain(kernel) <= kLongestOverlapped) return {4, 1};
  if (length > kLongestRepeated) return {};
  const auto isWide = [](const Instruction& instruction) { return instruction.type == DType::float64; };
  const auto wide = static_cast<size_t>(std::count_if(kernel.code.begin(), kernel.code.end(), isWide));
  const uint32_t groups = length > kLongestRepeated / 3 || wide > length / 2 ? 2 : 4;
  return {groups, groups};
}

/// Four elements of an iteration.
struct Group {
  uint32_t place;
  ValueEmitter values;
  std::map<size_t, std::array<Vectors, 2>> complexInputs;

  uint32_t offsetOf(DType dtype, uint32_t vector) const {
    return place * 4 * static_cast<uint32_t>(byteSize(dtype)) + 16 * vector;
  }
};

class BlockEmitter : FunctionEmitter {
 public:
  BlockEmitter(const Kernel& kernel, Assembler& code, bool isFastPath)
      : FunctionEmitter(kernel, code, sharedRegisters(kernel)),
        outputs_(kernel.outputs.size() - (isFastPath ? 1 : 0)) {}

  /// Goes on from kDone, and returns. A fast path instead falls through at the first elements where it is
  /// invalid, having stored nothing for them.
  void emit(Iteration shape) {
    std::vector<std::vector<Local>> bools(outputs_);
    code_.open(Control::block).open(Control::loop);
    for (uint32_t first = 0; first < shape.groups; first += shape.interleaved) {
      std::vector<Group> groups;
      for (uint32_t place = first; place < first + shape.interleaved; ++place)
        groups.push_back({place, values_});
      forEachInstruction(false, [&](Register index, const Instruction& instruction) {
        for (Group& group : groups) {
          instruction.opcode == Opcode::load ? load(group, index, instruction) : group.values.emit(index);
        }
      });
      if (outputs_ < kernel_.outputs.size()) leaveIfInvalid(groups);
      // Stores come last, as an output may be an input's memory.
      for (Group& group : groups) {
        for (size_t index = 0; index < outputs_; ++index) {
          const KernelOutput& output = kernel_.outputs[index];
          if (output.dtype == DType::boolean) {
            bools[index].push_back(group.values.narrow(output.value.re));
          } else {
            store(group, outputAddress(index), output);
          }
        }
      }
    }
    for (size_t index = 0; index < outputs_; ++index) {
      if (!bools[index].empty()) storeBools(outputAddress(index), bools[index]);
    }
    advance(static_cast<int32_t>(4 * shape.groups));
    code_.repeatIf().get(kDone).op(Control::return_).op(Control::end);
  }

 private:
  void leaveIfInvalid(std::vector<Group>& groups) {
    code_.vector(0);
    for (Group& group : groups) {
      const Vectors& invalid = group.values[kernel_.outputs.back().value.re];
      if (invalid.narrow != kNoLocal) {
        code_.get(invalid.narrow).op(Simd::bitOr);
      } else {
        code_.get(invalid.wide[0]).op(Simd::bitOr).get(invalid.wide[1]).op(Simd::bitOr);
      }
    }
    code_.op(Simd::anyTrue).leaveIf();
  }

  Assembler& address(Local array, DType dtype) {
    return code_.get(array)
        .get(kDone)
        .integer(static_cast<int32_t>(byteSize(dtype)))
        .op(Control::mul)
        .op(Control::add);
  }

  Local shuffled(Local a, Local b, std::array<uint8_t, 4> elements) {
    return code_.get(a).get(b).shuffle(elements).keep();
  }

  void load(Group& group, Register index, const Instruction& load) {
    const auto input = static_cast<size_t>(load.args[0]);
    const DType dtype = kernel_.inputs[input].dtype;
    const auto vector = [&](uint32_t place) {
      return address(inputAddress(input), dtype).access(Simd::load, group.offsetOf(dtype, place)).keep();
    };
    if (dtype == DType::boolean) {
      address(inputAddress(input), dtype).access(Simd::load32Zero, group.offsetOf(dtype, 0));
      group.values[index] = {code_.op(Simd::widen8To16).op(Simd::widen16To32).op(Simd::iNeg).keep()};
    } else if (isComplex(dtype)) {
      // Both parts come from one reading, when the first of them is asked for.
      if (!group.complexInputs.contains(input)) group.complexInputs[input] = separate(dtype, vector);
      group.values[index] = group.complexInputs[input][static_cast<size_t>(load.args[1])];
    } else {
      group.values[index] =
          dtype == DType::float64 ? Vectors{kNoLocal, {vector(0), vector(1)}} : Vectors{vector(0)};
    }
  }

  std::array<Vectors, 2> separate(DType dtype, FunctionRef<Local(uint32_t)> vector) {
    const Local a = vector(0), b = vector(1);
    if (dtype == DType::complex64) {
      // Processors have an instruction for these shuffles, and V8 finds it.
      const Local even = shuffled(a, b, kZipLow), odd = shuffled(a, b, kZipHigh);
      return {{{shuffled(even, odd, kZipLow)}, {shuffled(even, odd, kZipHigh)}}};
    }
    const Local c = vector(2), d = vector(3);
    return {{{kNoLocal, {shuffled(a, b, kLowHalves), shuffled(c, d, kLowHalves)}},
             {kNoLocal, {shuffled(a, b, kHighHalves), shuffled(c, d, kHighHalves)}}}};
  }

  void store(Group& group, Local array, const KernelOutput& output) {
    uint32_t place = 0;
    const auto put = [&](Local vector) {
      address(array, output.dtype).get(vector).access(Simd::store, group.offsetOf(output.dtype, place++));
    };
    const Vectors re = group.values[output.value.re];
    const Vectors im = output.value.isComplex() ? group.values[output.value.im] : re;
    if (output.dtype == DType::complex64) {
      for (const auto& elements : {kZipLow, kZipHigh}) put(shuffled(re.narrow, im.narrow, elements));
    } else if (output.dtype == DType::complex128) {
      for (size_t half = 0; half < 2; ++half) {
        for (const auto& elements : {kLowHalves, kHighHalves})
          put(shuffled(re.wide[half], im.wide[half], elements));
      }
    } else if (output.dtype == DType::float64) {
      for (const Local half : re.wide) put(half);
    } else {
      put(re.narrow);
    }
  }

  /// One group, two or four.
  void storeBools(Local array, const std::vector<Local>& groups) {
    constexpr Simd kStores[] = {Simd::store32Lane, Simd::store64Lane, Simd::store};
    address(array, DType::boolean);
    for (size_t group = 0; group < 4; group += 2) {
      code_.get(groups[group % groups.size()])
          .get(groups[(group + 1) % groups.size()])
          .op(Simd::narrow32To16);
    }
    code_.op(Simd::narrow16To8).op(Simd::i8Abs).access(kStores[groups.size() / 2], 0);
  }

  /// Those that are stored.
  size_t outputs_;
};

/// Keeps each value in every element of a vector. That is no slower than scalar instructions, and needs no
/// second set of them.
class ScalarEmitter : FunctionEmitter {
 public:
  ScalarEmitter(const Kernel& kernel, Assembler& code)
      : FunctionEmitter(kernel, code, invariantRegisters(kernel)) {}

  void emit() {
    if (kernel_.isLoop) emitLoop();
    for (size_t index = 0; index < stateCount(kernel_); ++index) store(index);
  }

 private:
  void store(size_t index) {
    const KernelOutput& output = kernel_.outputs[index];
    const auto bytes = static_cast<uint32_t>(byteSize(realOf(output.dtype)));
    const Simd store = bytes == 1 ? Simd::store8Lane : (bytes == 4 ? Simd::store32Lane : Simd::store64Lane);
    code_.get(outputAddress(index)).get(values_[output.value.re].narrow);
    if (bytes == 1) code_.op(Simd::i8Abs);
    code_.access(store, 0);
    if (output.value.isComplex())
      code_.get(outputAddress(index)).get(values_[output.value.im].narrow).access(store, bytes);
  }

  /// Moves each stream on by one trip, or else by all those that earlier calls have made.
  void moveStreams(bool byOneTrip) {
    const auto move = [&](Local address, const auto& operand) {
      if (!isStream(kernel_, operand)) return;
      code_.get(address).integer(
          static_cast<int32_t>(operand.strides[0] * static_cast<int64_t>(byteSize(operand.dtype))));
      if (!byOneTrip) code_.get(inputAddress(kTripCounter)).loadInteger(0).op(Control::mul);
      code_.op(Control::add).set(address);
    };
    for (size_t index = 0; index < kernel_.inputs.size(); ++index)
      move(inputAddress(index), kernel_.inputs[index]);
    for (size_t index = 0; index < kernel_.outputs.size(); ++index)
      move(outputAddress(index), kernel_.outputs[index]);
  }

  bool readsStream(const Instruction& load) const {
    return isStream(kernel_, kernel_.inputs[static_cast<size_t>(load.args[0])]);
  }

  void emitLoop() {
    // A trip begins by taking the state from these, so that the values of the last trip outlast the loop.
    std::vector<std::pair<Local, Register>> carried;
    forEachInstruction(false, [&](Register index, const Instruction& load) {
      if (load.opcode != Opcode::load || readsStream(load)) return;
      loadSplat(index, load);
      const Element& next = kernel_.outputs[static_cast<size_t>(load.args[0])].value;
      carried.emplace_back(values_[index].narrow, load.args[1] == 0 ? next.re : next.im);
    });
    moveStreams(false);
    code_.open(Control::loop);
    forEachInstruction(false, [&](Register index, const Instruction& instruction) {
      if (instruction.opcode != Opcode::load) return values_.emit(index);
      if (readsStream(instruction)) return loadSplat(index, instruction);
      values_[index] = Vectors::splat(code_.get(values_[index].narrow).keep());
    });
    for (size_t index = stateCount(kernel_); index < kernel_.outputs.size(); ++index) store(index);
    moveStreams(true);
    for (const auto& [local, next] : carried) code_.get(values_[next].narrow).set(local);
    advance(1);
    code_.get(values_[kernel_.outputs[0].value.re].narrow).firstElement().op(Control::bitAnd).repeatIf();
  }
};

}  // namespace

// A call of `slowPath` makes the engine keep values in memory, so the loop that has them comes last. Each
// loop takes over where the one before it gave up.
std::string emitBlockFunction(const Kernel& kernel, const Kernel& basic) {
  Assembler code = beginFunction(kernel);
  const std::vector<Kernel> fastPaths =
      basic.code.size() <= kLongestRepeated ? fastPathsOf(kernel) : std::vector<Kernel>{};
  for (const Kernel& fastPath : fastPaths)
    BlockEmitter(fastPath, code, true).emit(iterationFor(fastPath, true));
  BlockEmitter(basic, code, false).emit(fastPaths.empty() ? iterationFor(basic, false) : Iteration{});
  return code.get(kDone).finish();
}

std::string emitScalarFunction(const Kernel& basic) {
  Assembler code = beginFunction(basic);
  ScalarEmitter(basic, code).emit();
  return code.get(kDone).finish();
}

}  // namespace gyre::core::jit
