#define GYRE_MATMUL_TARGET baseline
#include "cpu/matmul_tile.hpp"
