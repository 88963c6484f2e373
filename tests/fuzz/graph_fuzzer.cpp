// The loader past its checksum, then planning, then a bounded run.
#include <algorithm>
#include <cstring>

#include "cpu/cpu_device.hpp"
#include "fuzzing.hpp"
#include "io/graph_file.hpp"
#include "runtime/function.hpp"

namespace gyre::core {
namespace {

constexpr int64_t kOpenSize = 24;
constexpr int64_t kWorkBudget = 200'000;

void runBriefly(const std::shared_ptr<const Graph>& graph) {
  std::vector<Shape> shapes;
  for (const Value input : graph->root().params) {
    Shape& shape = shapes.emplace_back(graph->type(input).shape);
    std::replace_if(
        shape.begin(), shape.end(), [](Size size) { return size.isOpen(); }, kOpenSize);
  }
  static const std::shared_ptr<const Device> device = makeCpuDevice();
  Function function(graph, device);
  Run run(function.program(shapes));
  run.setPrintSink([](const std::string& /*line*/) {});
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Type& type = run.program().plan.inputs[index].type;
    const Tensor element = Tensor::scalar(type.dtype, type.dtype == DType::boolean ? 1 : 3);
    for (uint64_t offset = 0; offset < type.bytes(); offset += byteSize(type.dtype)) {
      std::memcpy(run.input(index) + offset, element.data(), byteSize(type.dtype));
    }
  }
  run.start();
  if (!run.advance(kWorkBudget)) return;
  for (size_t index = 0; index < graph->outputNames.size(); ++index) describe(run.output(index));
}

}  // namespace
}  // namespace gyre::core

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gyre::core;
  return fuzz(data, size, [](Bytes bytes) {
    const Buffer file(bytes.size());
    std::copy(bytes.begin(), bytes.end(), file.data());
    sealGraphFile({file.data(), file.size()});
    const std::shared_ptr<const Graph> graph = loadGraph({file.data(), file.size()});
    require([&] {
      const Buffer saved = saveGraph(*graph);
      return loadGraph({saved.data(), saved.size()})->outputNames == graph->outputNames;
    });
    runBriefly(graph);
  });
}
