#pragma once

#include <memory>

#include "cli/options.hpp"
#include "driver/auto_device.hpp"

namespace gyre::cli {

void runGraph(const Options& options);
void addGradients(const Options& options);
void inspectGraph(const Options& options);
void benchGraph(const Options& options);
void listDevices();

struct ChosenDevice {
  core::Placement placement;
  std::string description;  ///< of the placement's own device

  std::string describe(const core::Program& program) const {
    return program.device == placement.device ? description : "cuda";
  }
};

/// What `--device`, `--threads` and `--fft-engine` ask for.
ChosenDevice chooseDevice(const Options& options);
/// The same, for a plan that will not be run: `--device cuda` then needs no GPU.
ChosenDevice chooseDeviceToPlanFor(const Options& options);

}  // namespace gyre::cli
