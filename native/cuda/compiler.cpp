#include "cuda/compiler.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "base/error.hpp"

namespace gyre::core::cuda {
namespace {

/// Without contraction, arithmetic gives the CPU's bits. The headers that the CPU shares mark nothing as the
/// device's.
constexpr std::array kOptions{"--fmad=false", "--std=c++17", "--device-as-default-execution-space"};

}  // namespace

Compiler::Compiler(const Nvrtc& nvrtc, int capability, DiskCache cache,
                   const std::vector<std::string>& moreOptions)
    : nvrtc_(nvrtc), cache_(std::move(cache)), options_(moreOptions) {
  int count = 0;
  check(nvrtc, nvrtc.architectureCount(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> supported(static_cast<size_t>(count));
  check(nvrtc, nvrtc.architectures(supported.data()), "nvrtcGetSupportedArchs");
  int best = 0;
  for (const int each : supported) best = each <= capability ? std::max(best, each) : best;
  int major = 0;
  int minor = 0;
  check(nvrtc, nvrtc.version(&major, &minor), "nvrtcVersion");
  if (best == 0) {
    fail(ErrorCode::device, "NVRTC ", major, ".", minor, " cannot compile for compute capability ",
         capability / 10, ".", capability % 10);
  }
  native_ = best == capability;
  options_.insert(options_.end(), kOptions.begin(), kOptions.end());
  options_.push_back(text("--gpu-architecture=", native_ ? "sm_" : "compute_", best));
  configuration_ = text("NVRTC ", major, ".", minor);
  for (const std::string& option : options_) configuration_ += " " + option;
}

std::string Compiler::compile(const std::string& source) const {
  const std::string key = text(configuration_, " ", source.size(), "\n", source);
  std::optional<std::string> image = cache_.find(key);
  if (!image) cache_.keep(key, image.emplace(run(source)));
  return *image;
}

std::string Compiler::run(const std::string& source) const {
  nvrtcProgram program = nullptr;
  check(nvrtc_, nvrtc_.create(&program, source.c_str(), "gyre.cu", 0, nullptr, nullptr),
        "nvrtcCreateProgram");
  const auto destroy = [this](nvrtcProgram* made) { nvrtc_.destroy(made); };
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);
  const auto fetch = [&](auto getSize, auto get, const char* call) {
    size_t size = 0;
    check(nvrtc_, getSize(program, &size), call);
    std::string bytes(size, '\0');
    check(nvrtc_, get(program, bytes.data()), call);
    return bytes;
  };

  std::vector<const char*> options;
  options.reserve(options_.size());
  for (const std::string& option : options_) options.push_back(option.c_str());
  const nvrtcResult status = nvrtc_.compile(program, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS && status != NVRTC_ERROR_OUT_OF_MEMORY) {
    fail(ErrorCode::device, "nvrtcCompileProgram failed with ", nvrtc_.errorName(status), ":\n",
         fetch(nvrtc_.logSize, nvrtc_.log, "nvrtcGetProgramLog").c_str());
  }
  check(nvrtc_, status, "nvrtcCompileProgram");
  return native_ ? fetch(nvrtc_.cubinSize, nvrtc_.cubin, "nvrtcGetCUBIN")
                 : fetch(nvrtc_.ptxSize, nvrtc_.ptx, "nvrtcGetPTX");
}

}  // namespace gyre::core::cuda
