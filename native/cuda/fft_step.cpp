#include "cuda/fft_passes.hpp"
#include "cuda/step.hpp"

namespace gyre::core::cuda {
namespace {

using Areas = std::array<Pointer, kAreas>;

class FftStep final : public GpuStep {
 public:
  FftStep(const fft::Problem& problem, const Site& site)
      : real_(problem.doublePrecision ? DType::float64 : DType::float32) {
    note = "cuFFT";
    usesLibrary = true;
    const auto isAligned = [&](const Address& address) {
      return address.offset % byteSize(complexOf(real_)) == 0;
    };
    // A bucket's dead lanes must not be written. Nor may a real transform read them: two can share the work
    // of one complex transform, and with it each other's NaNs.
    const bool laned = site.task.lanes.has_value();
    const bool isReal = fft::isReal(problem.kind);
    const FftOperands operands{isAligned(site.task.inputs[0]) && !(laned && isReal),
                               isAligned(site.task.outputs[0]) && !laned, site.task.mayDestroyInput};
    chooseBuckets(site, Shape::of(problem.shape).elements().value());
    fft::Problem part = problem;
    for (const int64_t bucket : buckets) {
      part.shape[0] = bucket;
      passes_[bucket] = adopt(planPasses(part, operands), site);
    }
    for (auto area = static_cast<size_t>(Area::spectrum); area < kAreas; ++area)
      offsets_[area] = reserve(bytes_[area]);
  }

  void prepare(Backend& backend, CaptureNeeds& needs) const override {
    for (const auto& [bucket, passes] : passes_) {
      for (const FftPass& pass : passes) {
        if (const auto* library = std::get_if<LibraryPass>(&pass.action))
          backend.fftPlans.prepare(library->layout, needs);
      }
    }
  }

  void enqueue(const Call& call) const override {
    Areas areas{call.inputs[0], call.outputs[0]};
    for (auto area = static_cast<size_t>(Area::spectrum); area < kAreas; ++area)
      areas[area] = call.scratch + offsets_[area];
    run(call, passes_.at(call.bucket), areas);
  }

 private:
  std::vector<FftPass> adopt(FftPasses planned, const Site& site) {
    for (size_t area = 0; area < kAreas; ++area) bytes_[area] = std::max(bytes_[area], planned.bytes[area]);
    for (const FftPass& pass : planned.passes) {
      if (const auto* transpose = std::get_if<TransposePass>(&pass.action)) {
        const int64_t unit = bytesOf(transpose->complex ? complexOf(real_) : real_);
        transposes_[transpose->complex] = site.kernel("TransposeArguments", "transpose", unitName(unit));
        note = "cuFFT, with transposes";
      } else if (std::holds_alternative<ConvertArguments>(pass.action)) {
        convert_ = site.kernel("ConvertArguments", "convert", typeName(real_));
      } else if (std::holds_alternative<RealBinsPass>(pass.action)) {
        makeBinsReal_ = site.kernel("ConvertArguments", "makeBinsReal", typeName(real_));
      }
    }
    return std::move(planned.passes);
  }

  void run(const Call& call, const std::vector<FftPass>& passes, const Areas& areas) const {
    for (const FftPass& pass : passes) {
      Pointer from = areas[static_cast<size_t>(pass.from)];
      Pointer to = areas[static_cast<size_t>(pass.to)];
      if (const auto* library = std::get_if<LibraryPass>(&pass.action)) {
        for (int64_t repeat = 0; repeat < library->repeats; ++repeat) {
          const int64_t offset = repeat * library->repeatBytes;
          call.backend().fftPlans.execute(library->layout, from + offset, to + offset, library->direction);
        }
      } else if (const auto* transpose = std::get_if<TransposePass>(&pass.action)) {
        call.launch(transposes_[transpose->complex],
                    transposition(from, to, transpose->batch, transpose->rows, transpose->columns));
      } else if (const auto* bins = std::get_if<RealBinsPass>(&pass.action)) {
        ConvertArguments arguments = bins->arguments;
        arguments.to = to;
        call.launch(makeBinsReal_, arguments);
      } else {
        ConvertArguments arguments = std::get<ConvertArguments>(pass.action);
        arguments.from = from;
        arguments.to = to;
        const Extent live{call.lanes, call.bucket, arguments.extent.perLane / call.bucket};
        if (call.lanes && pass.from == Area::input) arguments.read = live;
        if (call.lanes && pass.to == Area::output) arguments.extent = live;
        call.launch(convert_, arguments);
      }
    }
  }

  DType real_;
  std::map<int64_t, std::vector<FftPass>> passes_;  ///< by bucket
  std::array<int64_t, kAreas> bytes_{};
  std::array<uint64_t, kAreas> offsets_{};
  std::array<KernelId, 2> transposes_{};
  KernelId convert_ = 0, makeBinsReal_ = 0;
};

}  // namespace

StepPtr makeStep(const fft::Problem& problem, const Site& site) {
  return std::make_unique<FftStep>(problem, site);
}

}  // namespace gyre::core::cuda
