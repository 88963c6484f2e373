// The handles that hold data: bytes, arrays and variables.
#pragma once

#include <memory>
#include <vector>

#include "api/array.hpp"
#include "api/boundary.hpp"
#include "graph/variable.hpp"

struct gyre_bytes {
  std::string contents;
};

struct gyre_variable {
  std::shared_ptr<gyre::core::Variable> variable;
};

namespace gyre::api {

std::unique_ptr<gyre_array> copyToArray(const core::TensorView& view, bool fromVariable);
std::vector<core::Shape> shapesOf(std::span<gyre_array* const> inputs);

}  // namespace gyre::api
