// The devices that a program can ask for: their names, defaults and limits.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "driver/auto_device.hpp"
#include "driver/platform.hpp"

namespace gyre::core {

enum class DeviceKind : uint8_t { automatic, cpu, cuda };

// Each list is in the order of its enumerators.
inline constexpr std::array kDeviceNames{"auto", "cpu", "cuda"};
inline constexpr std::array kFftEngineNames{"simd", "kiss"};

inline constexpr size_t kMostThreads = 1024;

struct CpuChoice {
  std::optional<size_t> threads;  ///< by default, one for each core
  fft::Engine fftEngine = fft::Engine::simd;
  bool jit = true;  ///< whether code is generated, where there is a compiler for it
};

// These refuse with a `value` error that begins with `op`.
DeviceKind deviceNamed(std::string_view op, std::string_view name);
fft::Engine fftEngineNamed(std::string_view op, std::string_view name);
/// Zero asks for the default.
std::optional<size_t> threadCount(std::string_view op, double number);

/// The target's functions are passed in, so that the core links without them and tests can replace them.
struct Platform {
  CpuOptions (*cpuOptions)(std::optional<size_t> threads) = platformCpuOptions;
  std::shared_ptr<const Device> (*openCuda)() = platformCudaDevice;
};

struct ChosenDevice {
  Placement placement;
  std::string usual;  ///< describes the placement's own device, as in `cpu, 4 threads, simd FFT`

  /// Everywhere that it may run a program.
  std::string describe() const;
  /// Where it has put this one.
  std::string describe(const Program& program) const;
};

ChosenDevice chooseCpu(const CpuChoice& cpu, const Platform& platform = {});
ChosenDevice chooseDevice(DeviceKind kind, const CpuChoice& cpu, const Platform& platform = {});

/// Such as `1 thread` or `4 threads`.
std::string describeThreads(size_t threads);

}  // namespace gyre::core
