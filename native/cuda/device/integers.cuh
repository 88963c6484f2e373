// What the headers that the CPU shares take from <cstdint>, which NVRTC lacks.
#pragma once

using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long long;
using uint64_t = unsigned long long;
