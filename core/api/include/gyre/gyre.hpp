// Gyre's C++20 interface: headers only, over the C interface. Include this file, not its parts.
#pragma once

#include "gyre/cpp/compile.hpp"
#include "gyre/cpp/control.hpp"
#include "gyre/cpp/device_arrays.hpp"
#include "gyre/cpp/jacobians.hpp"
#include "gyre/cpp/operators.hpp"
#include "gyre/cpp/ops.hpp"
#include "gyre/cpp/rules.hpp"
#include "gyre/cpp/transforms.hpp"
#include "gyre/cpp/tree_functions.hpp"
