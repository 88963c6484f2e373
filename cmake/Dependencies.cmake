# The core's dependencies. Their headers are linked into one folder of the build tree, because a cross
# compiler must see them without seeing the rest of the host's include path.

set(GYRE_EXTERNAL_DIR "${PROJECT_BINARY_DIR}/external")
file(MAKE_DIRECTORY "${GYRE_EXTERNAL_DIR}")
add_library(gyre_external INTERFACE)
target_include_directories(gyre_external SYSTEM INTERFACE "${GYRE_EXTERNAL_DIR}")

macro(gyre_find_header variable header)
  find_path(${variable} ${header} PATHS /usr/local/include /usr/include PATH_SUFFIXES eigen3
            NO_CMAKE_FIND_ROOT_PATH)
endmacro()

# gyre_use_headers(<package> <folder> <header>): makes `#include <folder/header>` work.
function(gyre_use_headers package folder header)
  string(TOUPPER "GYRE_${package}_INCLUDE_DIR" variable)
  gyre_find_header(${variable} ${folder}/${header})
  if(NOT ${variable})
    message(FATAL_ERROR "${package} was not found. Run `./dev build`, which fetches it, "
                        "or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
  file(CREATE_LINK "${${variable}}/${folder}" "${GYRE_EXTERNAL_DIR}/${folder}" SYMBOLIC)
endfunction()

# gyre_fetch_sources(<name> <repository> <tag>): sets <name>_SOURCE_DIR, without building what it fetched.
macro(gyre_fetch_sources name repository tag)
  include(FetchContent)
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
endmacro()

gyre_use_headers(Eigen Eigen Version)
gyre_use_headers(Highway hwy highway.h)
gyre_use_headers(FlatBuffers flatbuffers flatbuffers.h)
gyre_use_headers(DLPack dlpack dlpack.h)
find_program(GYRE_FLATC flatc NO_CMAKE_FIND_ROOT_PATH REQUIRED)

gyre_find_header(GYRE_KISSFFT_INCLUDE_DIR kissfft/kissfft.hh)
if(GYRE_KISSFFT_INCLUDE_DIR)
  gyre_use_headers(KissFFT kissfft kissfft.hh)
else()
  gyre_fetch_sources(kissfft https://github.com/mborgerding/kissfft.git 131.1.0)
  file(CREATE_LINK "${kissfft_SOURCE_DIR}" "${GYRE_EXTERNAL_DIR}/kissfft" SYMBOLIC)
endif()

# Each Highway target is one more compilation of every kernel. What is left: the compiler's baseline, AVX2,
# AVX-512, NEON and wasm SIMD.
set(unused_targets HWY_SSSE3 HWY_SSE4 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2 HWY_ALL_SVE HWY_NEON_BF16
                   HWY_WASM_EMU256)
list(JOIN unused_targets "|" unused_targets)
target_compile_definitions(gyre_external INTERFACE "HWY_DISABLED_TARGETS=(${unused_targets})")

if(EMSCRIPTEN)
  target_compile_definitions(gyre_external INTERFACE HWY_COMPILE_ONLY_STATIC HWY_HEADER_ONLY)
else()
  find_library(GYRE_HIGHWAY_LIBRARY hwy REQUIRED)
  target_link_libraries(gyre_external INTERFACE ${GYRE_HIGHWAY_LIBRARY})
endif()
