#pragma once

#include "cuda/translation.hpp"

namespace gyre::core::cuda {

/// A translated plan, with its kernels and constants on the GPU. Making one needs a turn.
class CudaExecutable final : public Executable {
 public:
  CudaExecutable(Backend& backend, const Plan& plan);

  std::unique_ptr<Session> newSession() const override;
  std::vector<std::string> notes() const override { return translation.notes(backend.options.graphs); }
  bool runsLoops() const override { return true; }

  Backend& backend;
  const Translation translation;
  const Module module;
  DeviceBuffer constants;
  /// Where each constant slot starts in `constants`.
  std::vector<uint64_t> constantOffsets;
};

}  // namespace gyre::core::cuda
