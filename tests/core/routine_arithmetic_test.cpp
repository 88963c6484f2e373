// Every opcode, as this target's compiler prints it, against the kernel interpreter, bit for bit.
#include <gtest/gtest.h>

#include <cstring>

#include "code/copy.hpp"
#include "code/expand.hpp"
#include "compilers.hpp"
#include "interpreter/block_functions.hpp"
#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

using code::Kind;

code::Status serve(code::Frame* frame, code::Service /*service*/, int32_t opcode, int32_t kind,
                   int32_t width) {
  const auto exact = [&]<class T>(T) {
    const auto area = [&](size_t index) { return reinterpret_cast<T*>(frame->exchange[index]); };
    recomputeNaNs(static_cast<Opcode>(opcode), area(0), area(1), area(2), width);
  };
  static_cast<Kind>(kind) == Kind::float32 ? exact(0.0F) : exact(0.0);
  return code::Status::done;
}

/// One vector of a kernel with no reductions, on packed operands in the frame's slots.
code::Routine routineOf(const Kernel& kernel, int32_t width) {
  code::Builder code;
  const auto addressAt = [&](code::Place place) {
    return code.load(place, Kind::address, 1, code::Memory::steady);
  };
  const auto placeOf = [&](size_t operand, DType dtype, int part) {
    const code::Id slots = addressAt(code.inFrame(offsetof(code::Frame, slots)));
    const code::Id base =
        addressAt({code::kOtherMemory, slots, static_cast<int64_t>(operand * sizeof(void*))});
    return code::Place{code::kOtherMemory, base, int64_t{part} * bytesOf(code::kindOf(dtype)),
                       static_cast<int32_t>(byteSize(dtype))};
  };
  std::vector<Element> inputs;
  for (const KernelInput& input : kernel.inputs) {
    const auto load = [&](int part) {
      return code.load(placeOf(inputs.size(), input.dtype, part), code::kindOf(input.dtype), width,
                       code::Memory::changing);
    };
    inputs.push_back({load(0), isComplex(input.dtype) ? load(1) : code::kNoId});
  }
  const auto op = [&](Opcode opcode, code::Id a, code::Id b, code::Id c) { return code.op(opcode, a, b, c); };
  const std::vector<Element> outputs = copyKernel(kernel, inputs, code, op);
  for (size_t index = 0; index < outputs.size(); ++index) {
    const DType dtype = kernel.outputs[index].dtype;
    code.store(placeOf(inputs.size() + index, dtype, 0), code.splat(outputs[index].re, width));
    if (isComplex(dtype))
      code.store(placeOf(inputs.size() + index, dtype, 1), code.splat(outputs[index].im, width));
  }
  code::Routine routine = expand(code.finish());
  verify(routine);
  return routine;
}

class CompiledKernel final : public KernelRunner {
 public:
  /// Natively, bools are held in one way for the widest vectors and in another for the rest. Each gets half
  /// the kernels.
  CompiledKernel(const Kernel& kernel, int32_t width)
      : kernel_(kernel),
        width_(width),
        module_(eagerCompiler(kernel.code.size() % 2 == 0 ? 32 : 64)->compile({routineOf(kernel, width)})) {}

  size_t scratchBytes(size_t /*workers*/) const override { return 0; }

  bool run(const KernelCall& call) const override {
    int64_t elements = call.leading;
    for (size_t axis = 1; axis < kernel_.shape.size(); ++axis) elements *= kernel_.shape[axis];
    const size_t inputs = kernel_.inputs.size();
    std::vector<std::array<std::complex<double>, code::kMostWidth>> packed(inputs + kernel_.outputs.size());
    std::vector<std::byte*> slots;
    for (auto& operand : packed) slots.push_back(reinterpret_cast<std::byte*>(operand.data()));
    code::Frame frame{.serve = serve, .slots = slots.data()};

    for (int64_t first = 0; first < elements; first += width_) {
      const int64_t count = std::min<int64_t>(width_, elements - first);
      for (size_t input = 0; input < inputs; ++input) {
        const size_t bytes = byteSize(kernel_.inputs[input].dtype);
        for (int64_t element = 0; element < count; ++element)
          std::memcpy(slots[input] + element * bytes,
                      call.inputs[input] + offsetOf(kernel_.inputs[input], first + element), bytes);
      }
      module_->run(0, frame, 0, 1);
      for (size_t output = 0; output < kernel_.outputs.size(); ++output) {
        const size_t bytes = byteSize(kernel_.outputs[output].dtype);
        for (int64_t element = 0; element < count; ++element)
          std::memcpy(call.outputs[output] + offsetOf(kernel_.outputs[output], first + element),
                      slots[inputs + output] + element * bytes, bytes);
      }
    }
    return true;
  }

 private:
  template <class Operand>
  int64_t offsetOf(const Operand& operand, int64_t element) const {
    int64_t offset = 0;
    for (size_t axis = kernel_.shape.size(); axis-- > 0; element /= kernel_.shape[axis])
      offset += element % kernel_.shape[axis] * operand.strides[axis];
    return offset * static_cast<int64_t>(byteSize(operand.dtype));
  }

  Kernel kernel_;
  int32_t width_;
  std::shared_ptr<const code::Module> module_;
};

std::string differenceFromInterpreter(const KernelCase& before, int32_t width) {
  KernelCase interpreted = before, compiled = before;
  runCase(*interpret(before.kernel), interpreted);
  runCase(CompiledKernel(before.kernel, width), compiled);
  return difference(interpreted, compiled);
}

TEST(RoutineArithmetic, RandomKernelsMatchTheInterpreter) {
  constexpr int32_t kWidths[]{1, 4, 1, 2, 3, 7, 8, 17};
  for (uint32_t seed = 0; seed < 400; ++seed)
    EXPECT_EQ(differenceFromInterpreter(randomCase(seed, KernelKind::map, true), kWidths[seed % 8]), "")
        << "seed " << seed;
}

TEST(RoutineArithmetic, FunctionsMatchTheInterpreter) {
  for (const DType type : {DType::float32, DType::float64}) {
    for (const int32_t width : {1, 6}) {
      for (const FunctionRow& row : functionRows())
        EXPECT_EQ(differenceFromInterpreter(functionCase(row.opcode, type, 10000), width), "") << row.name;
      for (const Opcode opcode : {Opcode::mod, Opcode::floorDiv})
        EXPECT_EQ(differenceFromInterpreter(functionCase(opcode, type, 10000), width), "");
    }
    for (const Opcode opcode : {Opcode::sin, Opcode::cos, Opcode::tan})
      EXPECT_EQ(differenceFromInterpreter(growingAngles(opcode, type), code::kMostWidth), "");
  }
}

}  // namespace
}  // namespace gyre::core::testing
