// The clocks of `./dev gpu-check`, and Gyre's times by them. gpu_peers.py samples in the same way.
#pragma once

#include <algorithm>
#include <chrono>

#include "base/function_ref.hpp"
#include "driver/function.hpp"
#include "gpu_workloads.hpp"

namespace gyre::bench {

/// In seconds. Each clock starts and stops with the device idle.
struct GpuTimes {
  double steps = 0;   ///< the work alone; of Gyre, only where it is asked for
  double device = 0;  ///< a call whose inputs and result lie on the device
  double whole = 0;   ///< from the caller's arrays on the host to a new one there
};

struct GpuMeasurement {
  GpuTimes times;
  core::Tensor result;
};

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The median of what `sample` gives, once it is warm.
inline double medianOf(core::FunctionRef<double()> sample) {
  // The first call makes graphs, and the second pins memory.
  constexpr int kWarmUps = 2;
  constexpr size_t kFewestSamples = 5;
  constexpr double kLeastSeconds = 0.2;
  for (int call = 0; call < kWarmUps; ++call) sample();
  std::vector<double> samples;
  const double end = now() + kLeastSeconds;
  while (samples.size() < kFewestSamples || now() < end) samples.push_back(sample());
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Calls whose inputs were put on the device beforehand, and whose result stays there.
class ResidentCalls {
 public:
  ResidentCalls(core::Function& function, const GpuWorkload& workload)
      : inputs_(workload.inputs), run_(function.program(shapesOf(workload.inputs))) {
    for (const core::Tensor& input : inputs_) data_.inputs.push_back(device().store(input.view()));
    data_.keepsOutputs = true;
  }

  double timeCall() {
    prepare(nullptr);
    const double start = now();
    run_.start(data_);
    finish();
    return now() - start;
  }

  /// Leaves out the copies into and out of the run's own memory.
  double timeSteps() {
    prepare(now);
    run_.start(data_);
    // `start` only queues its copies, for which the first step would pay. Storing waits for all that is
    // queued.
    device().store(core::Tensor::scalar(core::DType::int32, 0).view());
    finish();
    double seconds = 0;
    for (const core::StepProfile& step : run_.profile()) seconds += step.seconds;
    return seconds;
  }

  core::Tensor latestResult() {
    if (!kept_) return core::Tensor(run_.output(0));
    core::Tensor result(run_.output(0).type);
    kept_->fetch(result.data());
    return result;
  }

 private:
  static std::vector<core::Shape> shapesOf(const std::vector<core::Tensor>& tensors) {
    std::vector<core::Shape> shapes;
    for (const core::Tensor& tensor : tensors) shapes.push_back(tensor.type().shape);
    return shapes;
  }

  const core::Device& device() const { return *run_.program().device; }

  void prepare(double (*clock)()) {
    kept_ = nullptr;
    run_.setProfileClock(clock);
    // The CPU stores nothing, and a run may overwrite its inputs.
    for (size_t index = 0; index < inputs_.size(); ++index) {
      const core::Tensor& input = inputs_[index];
      if (!data_.inputs[index]) std::memcpy(run_.input(index), input.data(), input.type().bytes());
    }
  }

  void finish() {
    constexpr int64_t kSlice = 10'000'000;
    while (!run_.advance(run_.budgetFor(kSlice))) {
    }
    kept_ = run_.takeOutput(0);
  }

  const std::vector<core::Tensor>& inputs_;
  core::Run run_;
  core::DeviceData data_;
  core::DeviceMemoryPtr kept_;
};

/// `timesSteps` is not for loops, as a profile takes them away from the device.
inline GpuMeasurement timeGyre(const GpuWorkload& workload, const std::shared_ptr<const core::Device>& device,
                               bool timesSteps) {
  core::Function function(workload.graph, device);
  GpuTimes times;
  ResidentCalls resident(function, workload);
  if (timesSteps) times.steps = medianOf([&] { return resident.timeSteps(); });
  times.device = medianOf([&] { return resident.timeCall(); });

  const std::vector<core::TensorView> views = workload.views();
  std::vector<core::Tensor> outputs;
  times.whole = medianOf([&] {
    outputs.clear();
    const double start = now();
    outputs = function.call(views);
    return now() - start;
  });

  core::Tensor result = resident.latestResult();
  if (std::memcmp(result.data(), outputs[0].data(), result.type().bytes()) != 0)
    core::fail(core::ErrorCode::value, "a call on the device and a whole call gave different results");
  return {times, std::move(result)};
}

}  // namespace gyre::bench
