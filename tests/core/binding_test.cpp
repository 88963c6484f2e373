// The policies that JavaScript, C and the command line share.
#include <gtest/gtest.h>

#include <cmath>

#include "binding/constructs.hpp"
#include "binding/device_choice.hpp"
#include "binding/failure.hpp"
#include "binding/from_variable.hpp"
#include "graph/variable.hpp"
#include "io/graph_file.hpp"

namespace gyre::core {
namespace {

/// As `code: message`.
std::string failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    const Failure failure = currentFailure();
    return text(nameOf(failure.code), ": ", failure.namesItsSubject ? "" : "SUBJECT: ", failure.message);
  }
  return "nothing was thrown";
}

TEST(BindingFailure, EveryExceptionHasACodeAndAMessage) {
  EXPECT_EQ(failureOf([] { fail(ErrorCode::shape, "add: no"); }), "shape: add: no");
  EXPECT_EQ(failureOf([] { throw NoGpuError("no driver"); }), "device: no driver");
  EXPECT_TRUE(failureOf([] { throw std::bad_alloc(); }).starts_with("memory: SUBJECT: out of memory"));
  EXPECT_TRUE(failureOf([] { throw std::length_error("x"); }).starts_with("memory: SUBJECT: out of memory"));
  EXPECT_EQ(failureOf([] { throw std::out_of_range("at"); }), "internal: SUBJECT: at");
  EXPECT_EQ(failureOf([] { throw 7; }), "internal: SUBJECT: an exception of an unknown type was thrown");
}

TEST(BindingFailure, ASubjectKeepsTheCode) {
  EXPECT_EQ(failureOf([] { concerning("a.gyre", [] { fail(ErrorCode::file, "it is empty"); }); }),
            "file: a.gyre: it is empty");
}

TEST(BindingDevice, KnowsItsNames) {
  EXPECT_EQ(deviceNamed("op", "auto"), DeviceKind::automatic);
  EXPECT_EQ(deviceNamed("op", "cpu"), DeviceKind::cpu);
  EXPECT_EQ(deviceNamed("op", "cuda"), DeviceKind::cuda);
  EXPECT_EQ(fftEngineNamed("op", "simd"), fft::Engine::simd);
  EXPECT_EQ(fftEngineNamed("op", "kiss"), fft::Engine::kiss);
  EXPECT_EQ(failureOf([] { deviceNamed("op", "tpu"); }),
            "value: op: the kind must be 'auto', 'cpu' or 'cuda', but it is 'tpu'");
  EXPECT_EQ(failureOf([] { fftEngineNamed("op", ""); }),
            "value: op: fftEngine must be 'simd' or 'kiss', but it is ''");
}

TEST(BindingDevice, LimitsTheThreads) {
  EXPECT_EQ(threadCount("op", 0), std::nullopt);
  EXPECT_EQ(threadCount("op", 1024), 1024U);
  for (const double number : {-1.0, 1.5, 1025.0, double{NAN}}) {
    EXPECT_EQ(failureOf([&] { threadCount("op", number); }),
              "value: op: threads must be a whole number from 0 to 1024");
  }
}

struct CountedWorkers : Workers {
  explicit CountedWorkers(size_t given) : threads(given) {}
  size_t count() const override { return threads; }
  size_t threads;
};

CpuOptions sixCores(std::optional<size_t> threads) {
  return {.workers = std::make_shared<CountedWorkers>(threads.value_or(6))};
}

std::shared_ptr<const Device> noGpu() { throw NoGpuError("no driver"); }

TEST(BindingDevice, DescribesWhatItChose) {
  const Platform plain{sixCores, noGpu};
  EXPECT_EQ(chooseDevice(DeviceKind::cpu, {}, plain).describe(), "cpu, 6 threads, simd FFT");
  EXPECT_EQ(chooseDevice(DeviceKind::automatic, {1, fft::Engine::kiss}, plain).usual,
            "cpu, 1 thread, kiss FFT");
  EXPECT_EQ(failureOf([&] { chooseDevice(DeviceKind::cuda, {}, plain); }), "device: no driver");
  const Platform withGpu{sixCores, [] { return makeCpuDevice(); }};
  EXPECT_EQ(chooseDevice(DeviceKind::cuda, {}, withGpu).describe(), "cuda");
}

VariablePtr variableOf(double number) {
  return std::make_shared<Variable>("", Tensor::scalar(DType::float64, number).view());
}

class BindingGraph : public testing::Test {
 protected:
  static Value value(const Source& source) { return std::get<Value>(source); }

  std::vector<double> run(const Values& outputs) {
    std::vector<double> numbers;
    for (const Tensor& output : Function(builder.finish(outputs), makeCpuDevice()).call({})) {
      numbers.push_back(output.view().at(0).real());
    }
    return numbers;
  }

  Builder builder;
  VariablePtr v = variableOf(10), w = variableOf(100);
  InitialState state{{builder.number(1.0), v, builder.number(2.0)}, {"state.a", "state.v", "state.b"}};
};

TEST_F(BindingGraph, AVariableKeepsItsPlaceInTheStateAndAnotherIsRead) {
  const Sources params = beginFor(builder, state, builder.number(3.0), {});
  ASSERT_EQ(params.size(), 4U);
  EXPECT_EQ(std::get<VariablePtr>(params[2]), v);
  builder.assignAdd(v, value(params[1]));
  const Value doubled = builder.apply("add", {value(params[1]), value(params[1])});
  const Sources outputs = endLoop(builder, "forLoop", state, {doubled, v, w});
  EXPECT_EQ(std::get<VariablePtr>(outputs[1]), v);
  EXPECT_EQ(run({value(outputs[0]), builder.read(v), value(outputs[2])}), (std::vector<double>{8, 17, 100}));
}

TEST_F(BindingGraph, TheBodyMustReturnAVariableInItsPlace) {
  const Value one = builder.number(1.0);
  const auto ending = [&](const Sources& results) {
    beginFor(builder, state, one, {});
    const std::string failure = failureOf([&] { endLoop(builder, "forLoop", state, results); });
    builder.abandonTo(0);
    return failure;
  };
  EXPECT_TRUE(ending({one, one, one}).starts_with("type: forLoop: state.v is a variable"));
  EXPECT_TRUE(ending({one, w, one}).starts_with("type: forLoop: state.v is a variable"));
  EXPECT_EQ(ending({one, v}), "shape: forLoop: the state has 3 tensors, but the body returns 2");
  const Value pair = builder.constant(std::make_shared<Tensor>(Type{DType::float64, {2}}));
  EXPECT_TRUE(ending({one, v, pair}).starts_with("shape: forLoop: state.b is"));
}

TEST_F(BindingGraph, AnArgumentWithNoAxisGoesRoundAVmap) {
  const Value shared = builder.number(1.0);
  const Value rows = builder.input("", {DType::float64, {2, 3}});
  const Values lane = beginVmap(builder, {shared, rows}, {std::nullopt, 1}, {"a", "b"});
  EXPECT_EQ(lane[0], shared);
  EXPECT_EQ(describe(builder.type(lane[1])), "float64[2]");
}

std::shared_ptr<const Graph> reloaded(const Graph& graph) {
  const Buffer file = saveGraph(graph);
  return loadGraph({file.data(), file.size()});
}

std::shared_ptr<const Graph> inlined(const Graph& graph) {
  Builder caller;
  return caller.finish(caller.call(graph, {}));
}

TEST_F(BindingGraph, AReadMarksTheOutputsAlsoInAFile) {
  const auto graph = builder.finish({builder.read(v)});
  EXPECT_TRUE(marksItsOutputs(*graph));
  EXPECT_TRUE(marksItsOutputs(*reloaded(*graph)));
}

TEST_F(BindingGraph, AWriteMarksNoOutputs) {
  const Value one = builder.number(1.0);
  builder.assignAdd(v, one);
  EXPECT_FALSE(marksItsOutputs(*builder.finish({one})));
}

TEST_F(BindingGraph, AMarkedConstantMarksTheOutputsUnlessItCameFromAFile) {
  const auto graph = builder.finish({builder.constant(std::make_shared<Tensor>(v->view()), true)});
  EXPECT_TRUE(marksItsOutputs(*graph));
  EXPECT_TRUE(marksItsOutputs(*inlined(*graph)));
  EXPECT_FALSE(marksItsOutputs(*reloaded(*graph)));
  EXPECT_FALSE(marksItsOutputs(*inlined(*reloaded(*graph))));
}

}  // namespace
}  // namespace gyre::core
