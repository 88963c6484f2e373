#pragma once

#include <string>

#include "driver/auto_device.hpp"

struct gyre_device {
  gyre::core::Placement placement;
  std::string description;
  bool isGpu = false;  ///< whether the placement's own device is one
};
