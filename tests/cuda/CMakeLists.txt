# cuda_tests runs on a host stand-in for CUDA's libraries or, with --gpu, on a real device.
# The stand-in instruments kernels itself and runs them on stacks of its own, which sanitizers cannot follow.
if(GYRE_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB stand_in_sources CONFIGURE_DEPENDS stand_in/*.cpp)
add_executable(cuda_tests ${sources} ${stand_in_sources})
# Reading GoogleTest's and the toolkit's headers takes longer than compiling any one of these files.
set_target_properties(cuda_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_property(SOURCE ${sources} PROPERTY UNITY_GROUP tests)
set_property(SOURCE ${stand_in_sources} PROPERTY UNITY_GROUP stand_in)
# This file sees every access that a kernel makes.
set_source_files_properties(stand_in/threads.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
# These tests of single steps are written for any device.
target_link_libraries(cuda_tests PRIVATE cpu_steps_test_object cpu_tapes_test_object cpu_linear_algebra_test_object)
target_include_directories(cuda_tests PRIVATE .)
target_compile_definitions(cuda_tests PRIVATE "GYRE_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
# Kernels that are compiled for the host call back into the stand-in.
set_target_properties(cuda_tests PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

function(gyre_add_cuda_test name)
  add_test(NAME ${name} COMMAND cuda_tests --gtest_brief=1 ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

gyre_add_cuda_test(cuda-stand-in)
gyre_add_cuda_test(cuda-nvrtc --nvrtc)
gyre_add_cuda_test(cuda-gpu --gpu)
# NVRTC compiles the kernels that the run on the stand-in has met.
set_tests_properties(cuda-stand-in PROPERTIES FIXTURES_SETUP cuda-kernels)
set_tests_properties(cuda-nvrtc PROPERTIES FIXTURES_REQUIRED cuda-kernels)
