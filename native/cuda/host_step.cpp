#include "cuda/host_step.hpp"

namespace gyre::core::cuda {
namespace {

class HostStep final : public GpuStep {
 public:
  HostStep(const Task& task, cpu::StandaloneStep step) : step_(std::move(step)) {
    uint64_t down = 0, up = 0;
    for (size_t index = 0; index < task.inputs.size(); ++index)
      down += inputBytes_.emplace_back(step_.reads(index) ? task.inputs[index].bytes : 0);
    for (const Address& address : task.outputs) {
      const bool inPlace = !task.inputs.empty() && inputBytes_[0] == address.bytes &&
                           task.inputs[0].slot == address.slot && task.inputs[0].offset == address.offset;
      up += outputs_.emplace_back(Output{address.bytes, inPlace}).bytes;
    }
    buckets = {laneCapacityOf(task.work)};
    note = text("on the CPU: copies ", down, " bytes to the host and ", up, " back");
    whyNoGraph = "it runs on the CPU";
  }

  void enqueue(const Call& call) const override {
    const int64_t lanes = call.awaitLanes();
    if (lanes == 0) return;
    // Inputs come whole, as only the step knows which of them have the leading axis.
    std::vector<Buffer> buffers;
    std::vector<std::byte*> inputs, outputs;
    for (const uint64_t bytes : inputBytes_) inputs.push_back(buffers.emplace_back(bytes).data());
    for (const Output& output : outputs_)
      outputs.push_back(output.inPlace ? inputs[0] : buffers.emplace_back(output.bytes).data());
    for (size_t index = 0; index < inputs.size(); ++index)
      call.backend().gpu.download(inputs[index], call.inputs[index], inputBytes_[index]);
    // This raises any earlier failure, so nothing is printed after one.
    call.host->status.await();

    step_.run(inputs.data(), outputs.data(), lanes, call.host->listeners);
    for (size_t index = 0; index < outputs.size(); ++index) {
      const auto [whole, inPlace] = outputs_[index];
      const uint64_t bytes =
          inPlace ? whole : whole / static_cast<uint64_t>(call.leading) * static_cast<uint64_t>(lanes);
      if (bytes != 0) call.backend().gpu.upload(call.outputs[index], outputs[index], bytes);
    }
  }

 private:
  struct Output {
    uint64_t bytes;
    /// It is input 0. The step may then write only some of it, and need not give it the leading axis.
    bool inPlace;
  };

  cpu::StandaloneStep step_;
  std::vector<uint64_t> inputBytes_;
  std::vector<Output> outputs_;
};

}  // namespace

StepPtr makeHostStep(const Task& task, cpu::StandaloneStep step) {
  return std::make_unique<HostStep>(task, std::move(step));
}

}  // namespace gyre::core::cuda
