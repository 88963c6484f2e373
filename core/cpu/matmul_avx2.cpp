// A second copy of Eigen, for AVX2 with FMA. The linker must never pick one of its functions for a caller
// that has not checked the CPU. So Eigen gets another name here, and all that it shares with other files is
// defined before the instruction set changes.
#include "cpu/matmul.hpp"

#ifdef GYRE_MATMUL_AVX2

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>

#pragma GCC push_options
#pragma GCC target("avx2,fma")

// In C++, GCC before 14 does not define these for the pragma.
#ifndef __AVX2__
#define __AVX__ 1
#define __AVX2__ 1
#define __FMA__ 1
#endif

#define Eigen EigenAvx2
#define GYRE_MATMUL_TARGET avx2
#include "cpu/matmul_tile.hpp"

#pragma GCC pop_options

#endif
