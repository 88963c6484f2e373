// Variables that stay on the device, the copies that do cross, and running short of memory.
#include <numeric>
#include <thread>

#include "driver/compile.hpp"
#include "driver/function.hpp"
#include "programs.hpp"
#include "support.hpp"

namespace gyre::core::cuda::testing {
namespace {

/// Adds its input to a variable, unless it is negative: that fails, after the write. It gives the first
/// entry.
std::shared_ptr<const Graph> adderTo(const VariablePtr& variable) {
  Builder builder;
  const Script op{builder};
  const Value x = builder.input("", {DType::float32, {}});
  builder.assignAdd(variable, x);
  const Value first = op("take", {builder.read(variable), op.integer(0)});
  builder.assertThat(op("lessEqual", {op("sub", {first, x}), first}), "it is negative");
  return builder.finish({first});
}

std::shared_ptr<const Graph> readerOf(const VariablePtr& variable) {
  Builder builder;
  const Script op{builder};
  const Value x = builder.input("", {DType::float32, {}});
  return builder.finish({op("add", {op("take", {builder.read(variable), op.integer(0)}), x})});
}

double callWith(Function& function, double x) {
  return function.call({Tensor::scalar(DType::float32, x).view()})[0].view().at(0).real();
}

double lastOf(const VariablePtr& variable) {
  return variable->view().at(variable->type().elements() - 1).real();
}

TEST(CudaVariables, AreOneValueToEveryDeviceAndRollBack) {
  const VariablePtr total = variableOfZeros({300});
  const DevicePtr gpu = makeDevice(testOptions());
  Function add(adderTo(total), gpu), read(readerOf(total), gpu), addOnCpu(adderTo(total), makeCpuDevice());
  EXPECT_EQ(callWith(add, 1), 1);
  EXPECT_EQ(callWith(add, 2), 3);
  EXPECT_EQ(failureOf([&] { callWith(add, -5); }), "assert | assert: it is negative");
  EXPECT_EQ(callWith(read, 0), 3);
  EXPECT_EQ(callWith(addOnCpu, 4), 7);
  EXPECT_EQ(callWith(add, 1), 8);
  {
    Function elsewhere(adderTo(total), makeDevice(testOptions()));
    EXPECT_EQ(callWith(elsewhere, 1), 9);
  }
  // That device is gone, and had the only copy.
  EXPECT_EQ(callWith(read, 0), 9);
  EXPECT_EQ(callWith(add, 1), 10);
  total->set(variableOfZeros({300})->view());
  EXPECT_EQ(callWith(add, 1), 1);
  EXPECT_EQ(lastOf(total), 1);
}

TEST(CudaVariables, ShowTheirCommittedValueDuringAWrite) {
  const VariablePtr total = variableOfZeros({300});
  const DevicePtr gpu = makeDevice(testOptions());
  Function add(adderTo(total), gpu), read(readerOf(total), gpu);
  callWith(add, 2);
  const auto run = add.acquire({{}});
  *reinterpret_cast<float*>(run->input(0)) = 5;
  for (const bool commits : {false, true}) {
    for (run->start(); !run->compute(1 << 30);) {
    }
    EXPECT_EQ(callWith(read, 0), 2);
    EXPECT_EQ(lastOf(total), 2);
    commits ? run->commit() : run->cancel();
  }
  EXPECT_EQ(callWith(read, 0), 7);
  EXPECT_EQ(lastOf(total), 7);
}

using CudaMemory = OnStandIn;

TEST_F(CudaMemory, OfAVariableCrossesOnlyWhenTheHostReadsIt) {
  constexpr int64_t kBytes = 40'000, kStatusBytes = 500;
  const VariablePtr total = variableOfZeros({kBytes / 4});
  const DevicePtr gpu = makeDevice(testOptions());
  Function add(adderTo(total), gpu), read(readerOf(total), gpu);
  const auto bytesMovedBy = [&](const std::function<void()>& action) {
    machine.counts = {};
    action();
    EXPECT_EQ(machine.counts.pageableCopies, 0);
    return machine.counts.bytesCopied;
  };
  EXPECT_GE(bytesMovedBy([&] { callWith(add, 1); }), kBytes);
  EXPECT_LT(bytesMovedBy([&] { callWith(add, 1); }), kStatusBytes);
  EXPECT_EQ(machine.counts.waits, 1);
  EXPECT_EQ(machine.counts.allocations, 0);
  EXPECT_LT(bytesMovedBy([&] { callWith(read, 1); }), kStatusBytes);
  EXPECT_EQ(bytesMovedBy([&] { EXPECT_EQ(lastOf(total), 2); }), kBytes);
  EXPECT_EQ(bytesMovedBy([&] { lastOf(total); }), 0);
  EXPECT_LT(bytesMovedBy([&] { callWith(add, 1); }), kStatusBytes);
}

TEST_F(CudaMemory, OfArraysIsUsedWhereItLiesUnlessAStepWouldChangeIt) {
  const DevicePtr gpu = makeDevice(testOptions());
  const conformance::Array numbers = randomArray(DType::complex64, {3, 65});
  const std::vector<std::byte> bytes = pack(DType::complex64, numbers.values);
  const TensorView input{numbers.type, bytes.data()};
  const DeviceMemoryPtr array = gpu->store(input);
  // The second works in place, and the third destroys its input.
  for (const auto& [op, copies] : {std::pair("rfft", 0), {"neg", 2}, {"irfft", 1}}) {
    Builder builder;
    const Value x = builder.input("", numbers.type);
    const Value y = op == std::string_view("rfft") ? builder.apply("real", {x}) : x;
    Function function(builder.finish({builder.apply(op, {y})}), gpu);
    const Tensor expected = std::move(function.call({input})[0]);
    auto run = function.acquire({numbers.type.shape});
    machine.counts = {};
    for (run->start({{array}, true}); !run->advance(1 << 30);) {
    }
    EXPECT_EQ(machine.counts.bytesCopiedWithin, copies * std::ssize(bytes)) << op;
    const DeviceMemoryPtr kept = run->takeOutput(0);
    function.release(std::move(run));
    // A later call from the host must leave both arrays alone.
    const std::vector<std::byte> zeros(bytes.size());
    function.call({{numbers.type, zeros.data()}});
    std::vector<std::byte> fetched(bytes.size());
    array->fetch(fetched.data());
    EXPECT_TRUE(fetched == bytes) << op;
    kept->fetch(fetched.data());
    EXPECT_EQ(std::memcmp(fetched.data(), expected.data(), expected.type().bytes()), 0) << op;
  }
}

/// It gives its input back, and so has an arena of that size and no kernel.
std::shared_ptr<const Graph> echoOf(int64_t elements) {
  Builder builder;
  return builder.finish({builder.input("", {DType::uint32, {elements}})});
}

Tensor counting(int64_t elements, uint32_t first) {
  Tensor tensor(Type{DType::uint32, {elements}});
  std::iota(reinterpret_cast<uint32_t*>(tensor.data()), reinterpret_cast<uint32_t*>(tensor.data()) + elements,
            first);
  return tensor;
}

void expectEcho(Function& echo, int64_t elements, uint32_t first) {
  const Tensor input = counting(elements, first);
  EXPECT_EQ(std::memcmp(echo.call({input.view()})[0].data(), input.data(), input.type().bytes()), 0);
}

TEST_F(CudaMemory, OfTheHostIsStagedAtFirstAndThenPinned) {
  constexpr int64_t kElements = 5'000'001;
  for (const bool pins : {true, false}) {
    machine.pinsMemory = pins;
    Function echo(echoOf(kElements), makeDevice(testOptions()));
    for (uint32_t call = 0; call < 3; ++call) {
      machine.counts = {};
      expectEcho(echo, kElements, call);
      EXPECT_EQ(machine.counts.pageableCopies == 0, pins);
      EXPECT_EQ(machine.counts.waits == 1, pins && call > 0);
    }
  }
}

TEST_F(CudaMemory, OfIdleRunsIsTakenBack) {
  constexpr int64_t kElements = 1 << 18;
  machine.memoryBytes = 6 * kElements;
  const DevicePtr gpu = makeDevice(testOptions());
  Function first(echoOf(kElements), gpu), second(echoOf(kElements), gpu),
      third(echoOf(kElements), makeDevice(testOptions()));
  for (Function* echo : {&first, &second, &third, &first}) expectEcho(*echo, kElements, 0);
}

TEST_F(CudaMemory, OfIdleVariablesIsTakenBackButForTheOnlyCopy) {
  constexpr int64_t kElements = 1 << 14;
  machine.memoryBytes = 10 * kElements;
  const VariablePtr total = variableOfZeros({kElements});
  const DevicePtr gpu = makeDevice(testOptions());
  Function add(adderTo(total), gpu), small(echoOf(kElements), gpu), large(echoOf(2 * kElements), gpu);
  callWith(add, 3);
  expectEcho(small, kElements, 0);
  EXPECT_TRUE(failureOf([&] { expectEcho(large, 2 * kElements, 0); }).starts_with("memory | "));
  EXPECT_EQ(callWith(add, 1), 4);
  EXPECT_EQ(lastOf(total), 4);
  expectEcho(large, 2 * kElements, 0);
  EXPECT_EQ(callWith(add, 1), 5);
}

/// One thread empties the pool from within its turn, while the other drops runs from the pool.
TEST_F(CudaMemory, IsTakenBackWhileAnotherThreadDropsRuns) {
  constexpr int64_t kElements = 1 << 10;
  const DevicePtr gpu = makeDevice(testOptions());
  std::thread dropper([&] {
    for (int turn = 0; turn < 200; ++turn) {
      Function echo(echoOf(kElements), gpu);
      expectEcho(echo, kElements, 0);
    }
  });
  Function huge(echoOf(1 << 29), gpu);
  for (int turn = 0; turn < 2000; ++turn)
    EXPECT_TRUE(failureOf([&] { huge.acquire({{1 << 29}}); }).starts_with("memory | "));
  dropper.join();
}

}  // namespace
}  // namespace gyre::core::cuda::testing
