# gyre_cuda: the CUDA back end, if a toolkit is found. Only its headers are needed: its libraries are opened at run time.

if(GYRE_CUDA)
  find_program(GYRE_NVCC nvcc)
  cmake_path(GET GYRE_NVCC PARENT_PATH nvcc_folder)
  find_path(GYRE_CUDA_INCLUDE_DIR cufft.h HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH ENV CUDA_HOME "${nvcc_folder}/.."
            PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
endif()
if(NOT GYRE_CUDA OR NOT GYRE_CUDA_INCLUDE_DIR)
  message(STATUS "Building without the CUDA back end")
  return()
endif()

# A toolkit that is too old, or only partly installed, must not break the build.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -E -x c++ -isystem "${GYRE_CUDA_INCLUDE_DIR}" native/cuda/api.hpp
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE unusable OUTPUT_QUIET ERROR_VARIABLE complaints)
if(unusable)
  string(REGEX MATCH "error: [^\n]*" reason "${complaints}")
  message(WARNING "Building without the CUDA back end, as ${GYRE_CUDA_INCLUDE_DIR} will not do: ${reason}")
  return()
endif()
set(GYRE_WITH_CUDA ON)

# The device code is compiled at run time, so its text goes into the library. The order is that of its uses.
set(device_files arguments signal_arguments arithmetic threads reductions copies lines sorting indexing scatters
                 filters windows linear_algebra
                 determinants tridiagonal decompositions tapes control routines)
list(TRANSFORM device_files REPLACE "(.+)" "native/cuda/device/\\1.cuh")
# The CPU uses these too.
list(INSERT device_files 0 native/cuda/device/integers.cuh core/base/boundary.hpp core/kernels/huge_angles.hpp
     core/work/resize_band.hpp)
set(prelude "")
foreach(name IN LISTS device_files)
  set(path "${PROJECT_SOURCE_DIR}/${name}")
  file(READ "${path}" text)
  string(REGEX REPLACE "#(pragma once|include [^\n]*)\n" "" text "${text}")
  string(APPEND prelude "R\"gyre(${text})gyre\"\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endforeach()
file(REAL_PATH "${GYRE_CUDA_INCLUDE_DIR}/.." toolkit)
set(embedded "${PROJECT_BINARY_DIR}/generated/cuda_embedded.cpp")
configure_file(native/cuda/embedded.cpp.in "${embedded}" @ONLY)

gyre_glob(cuda_sources native/cuda/*.cpp)
gyre_join(cuda_sources ${cuda_sources})
add_library(gyre_cuda STATIC ${cuda_sources} "${embedded}")
target_compile_options(gyre_cuda PRIVATE ${GYRE_OPTIMISE_COLD})
target_precompile_headers(gyre_cuda REUSE_FROM gyre_core)
target_include_directories(gyre_cuda PUBLIC native)
target_include_directories(gyre_cuda SYSTEM PUBLIC "${GYRE_CUDA_INCLUDE_DIR}")
target_compile_definitions(gyre_cuda PUBLIC GYRE_WITH_CUDA)
target_link_libraries(gyre_cuda PUBLIC gyre_core gyre_cache Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(gyre_native PUBLIC gyre_cuda)
