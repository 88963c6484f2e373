#include "cuda/compiler.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <random>
#include <vector>

#include "base/error.hpp"

namespace gyre::core::cuda {
namespace {

namespace fs = std::filesystem;

/// Without contraction, arithmetic gives the CPU's bits.
constexpr std::array kOptions{"--fmad=false", "--std=c++17"};
constexpr const char* kExtension = ".gyre-kernels";
constexpr size_t kDigestLength = 16;

/// A file holds its whole key, the image's digest, and the image. Empty unless the first two are right.
std::string readImage(const fs::path& path, const std::string& key) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error || size <= key.size() + kDigestLength) return {};
  std::string contents(size, '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size));
  std::string image = contents.substr(key.size() + kDigestLength);
  if (!contents.starts_with(key + digestOf(image))) return {};
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return image;
}

void removeOldest(const fs::path& folder, uint64_t mostBytes) {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() != kExtension) continue;
    std::error_code gone;
    const uint64_t size = entry->file_size(gone);
    if (!gone) files.emplace_back(entry->last_write_time(gone), size, entry->path());
  }
  std::sort(files.rbegin(), files.rend());
  uint64_t total = 0;
  for (const auto& [time, size, path] : files) {
    if ((total += size) > mostBytes) fs::remove(path, error);
  }
}

}  // namespace

fs::path defaultCacheFolder() {
  if (const char* folder = std::getenv("GYRE_CUDA_CACHE")) return folder;
  if (const char* folder = std::getenv("XDG_CACHE_HOME"); folder != nullptr && *folder == '/') {
    return fs::path(folder) / "gyre/kernels";
  }
  const char* home = std::getenv("HOME");
  return home == nullptr || *home == '\0' ? fs::path() : fs::path(home) / ".cache/gyre/kernels";
}

std::string digestOf(std::string_view bytes) {
  unsigned long long hash = 0xCBF29CE484222325;  // FNV-1a
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  std::array<char, kDigestLength + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016llx", hash);
  return digits.data();
}

Compiler::Compiler(const Nvrtc& nvrtc, int capability, fs::path cacheFolder, uint64_t cacheBytes)
    : nvrtc_(nvrtc), folder_(std::move(cacheFolder)), cacheBytes_(cacheBytes) {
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
  architecture_ = text("--gpu-architecture=", native_ ? "sm_" : "compute_", best);
  configuration_ = text("NVRTC ", major, ".", minor, " ", architecture_);
  for (const char* option : kOptions) configuration_ += text(" ", option);
}

std::string Compiler::compile(const std::string& source) const {
  if (folder_.empty()) return run(source);
  const std::string key = text(configuration_, " ", source.size(), "\n", source);
  const fs::path path = folder_ / (digestOf(key) + kExtension);
  std::string image = readImage(path, key);
  if (image.empty()) {
    image = run(source);
    store(path, key + digestOf(image) + image);
  }
  return image;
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

  std::vector<const char*> options(kOptions.begin(), kOptions.end());
  options.push_back(architecture_.c_str());
  const nvrtcResult status = nvrtc_.compile(program, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS && status != NVRTC_ERROR_OUT_OF_MEMORY) {
    fail(ErrorCode::device, "nvrtcCompileProgram failed with ", nvrtc_.errorName(status), ":\n",
         fetch(nvrtc_.logSize, nvrtc_.log, "nvrtcGetProgramLog").c_str());
  }
  check(nvrtc_, status, "nvrtcCompileProgram");
  return native_ ? fetch(nvrtc_.cubinSize, nvrtc_.cubin, "nvrtcGetCUBIN")
                 : fetch(nvrtc_.ptxSize, nvrtc_.ptx, "nvrtcGetPTX");
}

void Compiler::store(const fs::path& path, const std::string& contents) const {
  std::error_code error;
  fs::create_directories(folder_, error);
  // Other processes see either no file or all of it.
  const fs::path partial = folder_ / text(path.stem().string(), "-", std::random_device()(), kExtension);
  std::ofstream file(partial, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  if (file) fs::rename(partial, path, error);
  fs::remove(partial, error);
  removeOldest(folder_, cacheBytes_);
}

}  // namespace gyre::core::cuda
