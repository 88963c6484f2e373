// Eigen without streams, which would weigh on the wasm module, and without threads of its own.
#pragma once

#define EIGEN_NO_IO
#define EIGEN_DONT_PARALLELIZE

#include <Eigen/Core>
