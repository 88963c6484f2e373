#include "binding/device_choice.hpp"

#include <cmath>
#include <span>

#include "base/error.hpp"

namespace gyre::core {
namespace {

constexpr const char* kCuda = kDeviceNames[static_cast<size_t>(DeviceKind::cuda)];

size_t placeAmong(std::span<const char* const> names, std::string_view name, const std::string& subject) {
  std::string choices;
  for (size_t place = 0; place < names.size(); ++place) {
    if (name == names[place]) return place;
    if (place > 0) choices += place + 1 < names.size() ? ", " : " or ";
    choices += text("'", names[place], "'");
  }
  fail(ErrorCode::value, subject, " must be ", choices, ", but it is '", name, "'");
}

}  // namespace

DeviceKind deviceNamed(std::string_view op, std::string_view name) {
  return static_cast<DeviceKind>(placeAmong(kDeviceNames, name, text(op, ": the kind")));
}

fft::Engine fftEngineNamed(std::string_view op, std::string_view name) {
  return static_cast<fft::Engine>(placeAmong(kFftEngineNames, name, text(op, ": fftEngine")));
}

std::optional<size_t> threadCount(std::string_view op, double number) {
  if (!(number >= 0 && number <= static_cast<double>(kMostThreads)) || number != std::floor(number)) {
    fail(ErrorCode::value, op, ": threads must be a whole number from 0 to ", kMostThreads);
  }
  if (number == 0) return std::nullopt;
  return static_cast<size_t>(number);
}

std::string ChosenDevice::describe() const {
  return placement.openGpu ? text(usual, ", or ", kCuda, " for long work") : usual;
}

std::string ChosenDevice::describe(const Program& program) const {
  return program.device == placement.device ? usual : kCuda;
}

ChosenDevice chooseCpu(const CpuChoice& cpu, const Platform& platform) {
  CpuOptions options = platform.cpuOptions(cpu.threads);
  options.fftEngine = cpu.fftEngine;
  if (!cpu.jit) options.compiler = nullptr;

  std::string description = "cpu, " + describeThreads(options.workers ? options.workers->count() : 1) + ", " +
                            kFftEngineNames[static_cast<size_t>(cpu.fftEngine)] + " FFT";
  return {{makeCpuDevice(std::move(options)), {}}, std::move(description)};
}

ChosenDevice chooseDevice(DeviceKind kind, const CpuChoice& cpu, const Platform& platform) {
  switch (kind) {
    case DeviceKind::cpu:
      return chooseCpu(cpu, platform);
    case DeviceKind::cuda:
      return {{platform.openCuda(), {}}, kCuda};
    case DeviceKind::automatic: {
      ChosenDevice chosen = chooseCpu(cpu, platform);
      chosen.placement = automaticPlacement(chosen.placement.device, platform.openCuda);
      return chosen;
    }
  }
  failInternally("there is no such kind of device");
}

std::string describeThreads(size_t threads) { return threads == 1 ? "1 thread" : text(threads, " threads"); }

}  // namespace gyre::core
