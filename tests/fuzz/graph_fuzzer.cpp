// The loader past its checksum, then planning, then bounded runs step by step and as generated code: of the
// graph, or of a transform of it.
#include <algorithm>
#include <cstring>

#include "cpu/cpu_device.hpp"
#include "driver/function.hpp"
#include "fuzzing.hpp"
#include "graph_mutator.hpp"
#include "io/graph_file.hpp"
#include "plan/cost.hpp"
#include "record/builder.hpp"
#include "routine_interpreter.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kOpenSize = 24;
constexpr int64_t kWorkBudget = 200'000;
/// A run stops only between steps, and a step on broadcast operands can be long without needing memory.
constexpr int64_t kMostElements = 1 << 20, kMostInterpretedElements = 1 << 14;
constexpr uint64_t kMostArenaBytes = 4 << 20;

Values inputsLike(const Graph& graph, Builder& builder, bool withLanes) {
  Values inputs;
  for (const Value input : graph.root().params) {
    Type type = graph.type(input);
    if (withLanes) type.shape = type.shape.inserting(0, 3);
    inputs.push_back(builder.input("", type));
  }
  return inputs;
}

std::shared_ptr<const Graph> batched(const Graph& graph) {
  Builder builder;
  const Values inputs = inputsLike(graph, builder, true);
  const Values results = builder.call(graph, builder.beginMap(inputs, std::vector<int>(inputs.size())));
  return builder.finish(builder.endMap(results, std::vector<std::optional<int>>(results.size(), 0)));
}

std::shared_ptr<const Graph> differentiated(const Graph& graph) {
  Builder builder;
  Values inputs = inputsLike(graph, builder, false), tracked;
  for (Value& input : inputs) {
    if (isInexact(builder.type(input).dtype)) tracked.push_back(input = builder.track(input, "input"));
  }
  Values outputs = builder.call(graph, inputs);
  std::erase_if(outputs, [&](Value output) { return !isInexact(builder.type(output).dtype); });
  return builder.finish(builder.pullBack(outputs, outputs, tracked));
}

/// The first output's name chooses, so that the seeds can be ordinary files.
std::shared_ptr<const Graph> transformed(std::shared_ptr<const Graph> graph) {
  const std::string name = graph->outputNames.empty() ? "" : graph->outputNames[0];
  if (name == "0" || name == "1" || name == "2") graph = differentiated(*graph);
  if (name == "2" || name == "3") graph = batched(*graph);
  if (name == "1") graph = differentiated(*graph);
  return graph;
}

void runBriefly(const std::shared_ptr<const Graph>& graph, const std::shared_ptr<const Device>& device,
                int64_t mostElements) {
  std::vector<Shape> shapes;
  for (const Value input : graph->root().params) {
    Shape& shape = shapes.emplace_back(graph->type(input).shape);
    std::replace_if(
        shape.begin(), shape.end(), [](Size size) { return size.isOpen(); }, kOpenSize);
  }

  Function function(graph, device);
  const std::shared_ptr<const Program> program = function.program(shapes);
  const auto isLong = [&](const Step& step) {
    const bool isRoutine = step.unit || step.isInlined;
    return step.elements > mostElements || (isRoutine && costOf(step) > kWorkBudget);
  };
  if (std::any_of(program->plan.steps.begin(), program->plan.steps.end(), isLong)) return;
  if (program->plan.arenaBytes > kMostArenaBytes) return;
  Run run(program);
  run.setPrintSink([](const std::string& /*line*/) {});
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Type& type = program->plan.inputs[index].type;
    const Tensor element = Tensor::scalar(type.dtype, type.dtype == DType::boolean ? 1 : 3);
    for (uint64_t offset = 0, end = type.bytes(); offset < end; offset += byteSize(type.dtype)) {
      std::memcpy(run.input(index) + offset, element.data(), byteSize(type.dtype));
    }
  }
  run.start();
  if (!run.advance(kWorkBudget)) return;
  for (size_t index = 0; index < graph->root().results.size(); ++index) describe(run.output(index));
}

Buffer sealedCopy(Bytes bytes) {
  Buffer file(bytes.size());
  std::copy(bytes.begin(), bytes.end(), file.data());
  sealGraphFile({file.data(), file.size()});
  return file;
}

template <class List, class Test>
bool allOf(const List* list, const Test& test) {
  return list == nullptr || std::all_of(list->begin(), list->end(), test);
}

/// The verifier lets a list of 8-byte numbers be misaligned. The loader refuses that, but unpacking would
/// read it.
bool listsAreAligned(const schema::File& file) {
  const auto aligned = [](const auto* list) {
    return list == nullptr || reinterpret_cast<uintptr_t>(list->Data()) % 8 == 0 || list->size() == 0;
  };
  const auto shaped = [&](const auto* owner) { return aligned(owner->type()->shape()); };
  const auto settingsAligned = [&](const schema::Node* node) {
    return allOf(node->settings(),
                 [&](const schema::Setting* setting) { return aligned(setting->numbers()); });
  };
  return allOf(file.inputs(), shaped) && allOf(file.constants(), shaped) &&
         allOf(file.variables(),
               [&](const schema::Variable* variable) { return shaped(variable->value()); }) &&
         allOf(file.regions(),
               [&](const schema::Region* region) { return allOf(region->nodes(), settingsAligned); });
}

}  // namespace
}  // namespace gyre::core

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gyre::core;
  return fuzz(data, size, [](Bytes bytes) {
    const Buffer file = sealedCopy(bytes);
    const std::shared_ptr<const Graph> graph = loadGraph({file.data(), file.size()});
    require([&] {
      const Buffer saved = saveGraph(*graph);
      return loadGraph({saved.data(), saved.size()})->outputNames == graph->outputNames;
    });
    // Interpreted, generated code shows the sanitizer every address that it computes.
    static const std::array devices{makeCpuDevice(),
                                    makeCpuDevice({.compiler = testing::routineInterpreter({32})})};
    const std::shared_ptr<const Graph> subject = transformed(graph);
    runBriefly(subject, devices[0], kMostElements);
    runBriefly(subject, devices[1], kMostInterpretedElements);
  });
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

/// A quarter of the changes are to bytes, for the loader; the rest are to the program, for what lies behind
/// it.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  using namespace gyre::core;
  flatbuffers::Verifier verifier(data, size);
  if (seed % 4 == 0 || !schema::VerifyFileBuffer(verifier) || !listsAreAligned(*schema::GetFile(data)))
    return LLVMFuzzerMutate(data, size, capacity);
  const std::unique_ptr<schema::FileT> file = schema::UnPackFile(data);
  GraphMutator(*file, seed).mutate();
  flatbuffers::FlatBufferBuilder packed;
  schema::FinishFileBuffer(packed, schema::File::Pack(packed, file.get()));
  if (packed.GetSize() > capacity) return size;
  std::memcpy(data, packed.GetBufferPointer(), packed.GetSize());
  return packed.GetSize();
}
