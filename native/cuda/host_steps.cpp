// Work that has no kernel: the operands go to the host, the CPU's step runs, and the result comes back.
#include "cpu/step.hpp"
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

class HostStep final : public GpuStep {
 public:
  /// The sizes are those of whole operands, of which a lane count leaves the first part.
  HostStep(cpu::StepPtr step, std::vector<int64_t> inputBytes, int64_t outputBytes)
      : step_(std::move(step)), inputBytes_(std::move(inputBytes)), outputBytes_(outputBytes) {
    int64_t total = 0;
    for (const int64_t bytes : inputBytes_) total += bytes;
    note = text("on the CPU: copies ", total, " bytes to the host and ", outputBytes, " back");
    obstacle = "it runs on the CPU";
  }

  bool enqueue(const Call& call) const override {
    const int64_t lanes = call.awaitLanes();
    if (lanes == 0) return true;
    const auto live = [&](int64_t bytes) { return static_cast<size_t>(bytes / call.leading * lanes); };
    std::vector<Buffer> buffers;
    std::vector<const std::byte*> inputs;
    for (const int64_t bytes : inputBytes_) inputs.push_back(buffers.emplace_back(live(bytes)).data());
    const Buffer result(live(outputBytes_));
    const Buffer scratch(step_->scratchBytes(1));
    for (size_t index = 0; index < buffers.size(); ++index) {
      call.backend.gpu.download(buffers[index].data(), call.inputs[index], buffers[index].size());
    }
    // This raises any earlier failure, so nothing is printed after one.
    call.status.await();

    Workers alone;
    std::byte* output = result.data();
    step_->run({{inputs.data(), &output, scratch.data(), lanes, alone, call.budget},
                {nullptr, &call.print},
                nullptr});
    if (result.size() != 0) call.backend.gpu.upload(call.outputs[0], output, result.size());
    return true;
  }

 private:
  cpu::StepPtr step_;
  std::vector<int64_t> inputBytes_;
  int64_t outputBytes_;
};

}  // namespace

StepPtr makeStep(const ArgsortWork& work, const Site& /*site*/) {
  const int64_t elements = work.outer * work.length * work.inner;
  return std::make_unique<HostStep>(cpu::makeStep(work), std::vector{elements * bytesOf(work.dtype)},
                                    4 * elements);
}

StepPtr makeStep(const PrintWork& work, const Site& /*site*/) {
  std::vector<int64_t> bytes{0};
  for (const Type& type : work.types) bytes.push_back(work.lines * static_cast<int64_t>(type.bytes()));
  return std::make_unique<HostStep>(cpu::makeStep(work), bytes, 0);
}

}  // namespace gyre::core::cuda
