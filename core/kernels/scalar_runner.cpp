// Runs a kernel of one element, loop or not. Each register is a cell of scratch memory.
#include <algorithm>
#include <cstring>

#include "kernels/block_ops.hpp"
#include "kernels/runners.hpp"
#include "kernels/scalar_ops.hpp"
#include "kernels/streams.hpp"

namespace gyre::core {
namespace {

constexpr uint32_t kCellBytes = 8;

struct ScalarStep {
  uint32_t key;
  /// Offsets of cells.
  uint32_t result, a, b, c;
  /// For a step that has no case of its own.
  BlockOp blockOp = nullptr;
};

/// In a step, `bitcast` is any copy, and `cast` has the type of its argument and that of its result in `c`.
constexpr uint32_t keyOf(Opcode opcode, DType type) {
  return static_cast<uint32_t>(static_cast<size_t>(opcode) * kRegisterTypeCount + static_cast<size_t>(type));
}

template <class T>
T cell(const std::byte* cells, uint32_t offset) {
  T value;
  std::memcpy(&value, cells + offset, sizeof value);
  return value;
}

template <Opcode kOpcode, DType kType>
[[gnu::always_inline]] inline void execute(const ScalarStep& step, std::byte* cells) {
  using T = RegisterOf<kType>;
  const auto give = [&](auto value) { std::memcpy(cells + step.result, &value, sizeof value); };
  const T a = cell<T>(cells, step.a), b = cell<T>(cells, step.b);
  if constexpr (kOpcode == Opcode::bitcast) {
    give(a);
  } else if constexpr (kOpcode == Opcode::cast) {
    writeRegister(static_cast<DType>(step.c), kType == DType::boolean ? a != 0 : static_cast<double>(a),
                  cells + step.result);
  } else if constexpr (kOpcode == Opcode::select) {
    give(cell<T>(cells, cell<uint32_t>(cells, step.a) != 0 ? step.b : step.c));
  } else if constexpr (isComparison(kOpcode)) {
    give(compare<kOpcode>(a, b) ? kTrueBits : 0);
  } else if constexpr (isDivisionOrPower(kOpcode)) {
    give(integerFunction<kOpcode>(a, b));
  } else {
    give(arithmetic<kOpcode>(a, b));
  }
}

[[gnu::noinline]] void executeAsBlock(const ScalarStep& step, std::byte* cells) {
  // Whole granules are filled, as a wide load cannot take its value from a narrow store.
  alignas(64) uint64_t arrays[4][kGranule];
  const bool isWide = step.key % kRegisterTypeCount == static_cast<uint32_t>(DType::float64);
  const auto fill = [&](uint64_t* array, uint32_t offset) {
    const uint64_t bits =
        isWide ? cell<uint64_t>(cells, offset) : cell<uint32_t>(cells, offset) * 0x100000001U;
    std::fill_n(array, kGranule, bits);
  };
  fill(arrays[0], step.a);
  fill(arrays[1], step.b);
  std::byte* slots[4];
  for (size_t slot = 0; slot < 4; ++slot) slots[slot] = reinterpret_cast<std::byte*>(arrays[slot]);
  const auto opcode = static_cast<Opcode>(step.key / kRegisterTypeCount);
  step.blockOp({nullptr, {2, 3}, {{{0}, {1}}}}, slots, isFunction(opcode) ? 1 : kGranule);
  const std::byte* result = slots[opcode == Opcode::cos ? 3 : 2];
  isWide ? std::memcpy(cells + step.result, result, 8) : std::memcpy(cells + step.result, result, 4);
}

#define GYRE_CASE(opcode, type)                        \
  case keyOf(Opcode::opcode, DType::type):             \
    execute<Opcode::opcode, DType::type>(step, cells); \
    break;
#define GYRE_FLOATS(opcode) GYRE_CASE(opcode, float32) GYRE_CASE(opcode, float64)
#define GYRE_INTEGERS(opcode) GYRE_CASE(opcode, boolean) GYRE_CASE(opcode, int32) GYRE_CASE(opcode, uint32)
#define GYRE_ALL(opcode) GYRE_FLOATS(opcode) GYRE_INTEGERS(opcode)

/// Makes up to `most` trips, until the first cell is false, and says how many it made.
int64_t makeTrips(const std::vector<ScalarStep>& steps, std::byte* cells, int64_t most) {
  const ScalarStep *first = steps.data(), *last = first + steps.size();
  int64_t trips = 0;
  do {
    for (const ScalarStep* next = first; next != last; ++next) {
      const ScalarStep& step = *next;
      // clang-format off
      switch (step.key) {
        GYRE_ALL(bitcast) GYRE_ALL(cast) GYRE_ALL(select)
        GYRE_ALL(add) GYRE_ALL(sub) GYRE_ALL(mul) GYRE_ALL(neg) GYRE_ALL(abs) GYRE_ALL(minimum) GYRE_ALL(maximum)
        GYRE_ALL(equal) GYRE_ALL(notEqual) GYRE_ALL(less) GYRE_ALL(lessEqual)
        GYRE_FLOATS(div) GYRE_FLOATS(sqrt) GYRE_FLOATS(copySign)
        GYRE_INTEGERS(floorDiv) GYRE_INTEGERS(mod) GYRE_INTEGERS(pow)
        GYRE_INTEGERS(bitAnd) GYRE_INTEGERS(bitOr) GYRE_INTEGERS(bitXor) GYRE_INTEGERS(bitNot)
        GYRE_INTEGERS(shiftLeft) GYRE_INTEGERS(shiftRight)
        default: executeAsBlock(step, cells);
      }
      // clang-format on
    }
  } while (++trips < most && cell<uint32_t>(cells, 0) != 0);
  return trips;
}

class ScalarRunner final : public KernelRunner {
 public:
  explicit ScalarRunner(const Kernel& kernel) : isLoop_(kernel.isLoop), cellOf_(kernel.code.size(), kNoCell) {
    placeConstants(kernel);
    placeInputs(kernel);
    if (isLoop_) updateStateInPlace(kernel);
    for (size_t index = 0; index < kernel.code.size(); ++index) lower(kernel, index);
    placeOutputs(kernel);
  }

  size_t scratchBytes(size_t /*workers*/) const override { return cellBytes_; }

  bool run(const KernelCall& call) const override {
    if (call.leading == 0 || (isLoop_ && *call.outputs[0] == std::byte{0})) return true;
    std::byte* cells = call.scratch;
    for (const Constant& constant : constants_)
      std::memcpy(cells + constant.cell, &constant.bits, kCellBytes);
    for (const Transfer& transfer : loads_) load(transfer, call, 0);
    const bool streams = !streamedLoads_.empty() || !streamedStores_.empty();
    const int64_t trips =
        streams ? makeStreamedTrips(call) : makeTrips(steps_, cells, isLoop_ ? call.budget : 1);
    for (const Transfer& transfer : stores_) store(transfer, call, 0);
    if (!isLoop_) return true;
    call.budget -= trips;
    return *call.outputs[0] == std::byte{0};
  }

 private:
  static constexpr uint32_t kNoCell = ~uint32_t{0};

  struct Constant {
    uint32_t cell;
    uint64_t bits;
  };

  struct Transfer {
    uint32_t operand, offset, cell;
    DType type;
    ptrdiff_t bytesPerTrip = 0;
  };

  static void load(const Transfer& transfer, const KernelCall& call, ptrdiff_t trip) {
    const std::byte* source = call.inputs[transfer.operand] + transfer.offset + trip * transfer.bytesPerTrip;
    if (transfer.type != DType::boolean)
      return copyNumber(transfer.type, source, call.scratch + transfer.cell);
    const uint32_t bits = *source != std::byte{0} ? kTrueBits : 0;
    std::memcpy(call.scratch + transfer.cell, &bits, sizeof bits);
  }

  static void store(const Transfer& transfer, const KernelCall& call, ptrdiff_t trip) {
    std::byte* target = call.outputs[transfer.operand] + transfer.offset + trip * transfer.bytesPerTrip;
    if (transfer.type != DType::boolean)
      return copyNumber(transfer.type, call.scratch + transfer.cell, target);
    *target = call.scratch[transfer.cell] & std::byte{1};
  }

  int64_t makeStreamedTrips(const KernelCall& call) const {
    const auto first = cell<int32_t>(call.inputs[kTripCounter], 0);
    int64_t trips = 0;
    do {
      const auto trip = static_cast<ptrdiff_t>(first + trips);
      for (const Transfer& transfer : streamedLoads_) load(transfer, call, trip);
      makeTrips(steps_, call.scratch, 1);
      for (const Transfer& transfer : streamedStores_) store(transfer, call, trip);
    } while (++trips < call.budget && cell<uint32_t>(call.scratch, 0) != 0);
    return trips;
  }

  template <class Operand>
  static Transfer streamed(Transfer transfer, const Operand& operand) {
    transfer.bytesPerTrip =
        static_cast<ptrdiff_t>(operand.strides[0] * static_cast<int64_t>(byteSize(operand.dtype)));
    return transfer;
  }

  static void copyNumber(DType type, const std::byte* source, std::byte* target) {
    type == DType::float64 ? std::memcpy(target, source, 8) : std::memcpy(target, source, 4);
  }

  static Transfer transferOf(size_t operand, size_t part, uint32_t cell, DType type) {
    return {static_cast<uint32_t>(operand), static_cast<uint32_t>(part * registerBytes(type)), cell, type};
  }

  /// Input i has the two cells from 2i on, and in a loop they hold state i.
  static uint32_t inputCell(size_t input, size_t part) {
    return static_cast<uint32_t>(2 * input + part) * kCellBytes;
  }

  template <class Visit>
  static void forEachOutputPart(const Kernel& kernel, const Visit& visit) {
    for (size_t output = 0; output < kernel.outputs.size(); ++output) {
      const Element& value = kernel.outputs[output].value;
      visit(output, size_t{0}, static_cast<size_t>(value.re));
      if (value.isComplex()) visit(output, size_t{1}, static_cast<size_t>(value.im));
    }
  }

  uint32_t newCell() { return (cellBytes_ += kCellBytes) - kCellBytes; }

  void placeConstants(const Kernel& kernel) {
    cellBytes_ = inputCell(kernel.inputs.size(), 0);
    for (size_t index = 0; index < kernel.code.size(); ++index) {
      const Instruction& instruction = kernel.code[index];
      if (instruction.opcode != Opcode::constant) continue;
      constants_.push_back({cellOf_[index] = newCell(), 0});
      writeRegister(instruction.type, instruction.constant, &constants_.back().bits);
    }
  }

  void placeInputs(const Kernel& kernel) {
    for (size_t index = 0; index < kernel.code.size(); ++index) {
      const Instruction& instruction = kernel.code[index];
      if (instruction.opcode != Opcode::load) continue;
      const auto input = static_cast<size_t>(instruction.args[0]),
                 part = static_cast<size_t>(instruction.args[1]);
      cellOf_[index] = inputCell(input, part);
      const Transfer transfer = transferOf(input, part, cellOf_[index], instruction.type);
      const KernelInput& operand = kernel.inputs[input];
      isStream(kernel, operand) ? streamedLoads_.push_back(streamed(transfer, operand))
                                : loads_.push_back(transfer);
    }
  }

  /// A new state goes straight to its cell if nothing reads the old one afterwards.
  void updateStateInPlace(const Kernel& kernel) {
    std::vector<size_t> lastRead(2 * kernel.inputs.size());
    const auto noteRead = [&](size_t value, size_t when) {
      if (kernel.code[value].opcode == Opcode::load) lastRead[cellOf_[value] / kCellBytes] = when;
    };
    for (size_t index = 0; index < kernel.code.size(); ++index) {
      for (const Register argument : readsOf(kernel.code[index])) {
        if (argument != kNoRegister) noteRead(static_cast<size_t>(argument), index);
      }
    }
    forEachOutputPart(kernel, [&](size_t, size_t, size_t value) { noteRead(value, kernel.code.size()); });
    forEachOutputPart(kernel, [&](size_t output, size_t part, size_t value) {
      if (isStream(kernel, kernel.outputs[output])) return;
      const uint32_t state = inputCell(output, part);
      if (cellOf_[value] == kNoCell && lastRead[state / kCellBytes] <= value) cellOf_[value] = state;
    });
  }

  void lower(const Kernel& kernel, size_t index) {
    const Instruction& instruction = kernel.code[index];
    Opcode opcode = instruction.opcode;
    if (opcode == Opcode::load || opcode == Opcode::constant) return;
    if (cellOf_[index] == kNoCell) cellOf_[index] = newCell();
    const DType type = operandType(kernel, instruction);
    if (opcode == Opcode::cast && isInteger(type) && isInteger(instruction.type)) opcode = Opcode::bitcast;
    const auto argument = [&](size_t place) {
      return cellOf_[static_cast<size_t>(
          instruction.args[instruction.args[place] == kNoRegister ? 0 : place])];
    };
    const uint32_t third = opcode == Opcode::cast ? static_cast<uint32_t>(instruction.type) : argument(2);
    steps_.push_back(
        {keyOf(opcode, type), cellOf_[index], argument(0), argument(1), third, blockOp(opcode, type)});
  }

  void placeOutputs(const Kernel& kernel) {
    const auto copy = [](DType type, uint32_t from, uint32_t to) {
      return ScalarStep{keyOf(Opcode::bitcast, type), to, from, from, from};
    };
    std::vector<ScalarStep> moves;
    forEachOutputPart(kernel, [&](size_t output, size_t part, size_t value) {
      const Instruction& instruction = kernel.code[value];
      uint32_t source = cellOf_[value];
      if (isStream(kernel, kernel.outputs[output])) {
        // It is stored after the trip, by when the state has moved on.
        if (instruction.opcode == Opcode::load)
          source = steps_.emplace_back(copy(instruction.type, source, newCell())).result;
        streamedStores_.push_back(
            streamed(transferOf(output, part, source, instruction.type), kernel.outputs[output]));
        return;
      }
      const uint32_t target = isLoop_ ? inputCell(output, part) : source;
      stores_.push_back(transferOf(output, part, target, instruction.type));
      if (source == target) return;
      if (instruction.opcode == Opcode::load) {
        // Another move may be about to overwrite it.
        steps_.push_back(copy(instruction.type, source, newCell()));
        source = steps_.back().result;
      }
      moves.push_back(copy(instruction.type, source, target));
    });
    steps_.insert(steps_.end(), moves.begin(), moves.end());
  }

  bool isLoop_;
  std::vector<uint32_t> cellOf_;
  uint32_t cellBytes_ = 0;
  std::vector<Constant> constants_;
  std::vector<Transfer> loads_, stores_, streamedLoads_, streamedStores_;
  std::vector<ScalarStep> steps_;
};

}  // namespace

std::unique_ptr<const KernelRunner> scalarRunner(const Kernel& kernel) {
  return std::make_unique<ScalarRunner>(kernel);
}

}  // namespace gyre::core
