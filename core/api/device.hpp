#pragma once

#include <string>

#include "driver/auto_device.hpp"

struct gyre_device {
  gyre::core::Placement placement;
  std::string description;

  /// Not for `auto`, whose own device is the CPU.
  bool isGpu() const { return placement.device->hasOwnMemory(); }
};
