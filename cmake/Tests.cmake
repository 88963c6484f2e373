# gyre_tests: all of tests/core in one binary, native or wasm. Each NAME_test.cpp is also a target NAME_test,
# built on request. Tests run in the project's root, and name their data files relative to it.

find_path(GYRE_GOOGLETEST_DIR googletest/src/gtest-all.cc PATHS ${CMAKE_PREFIX_PATH} /usr
          PATH_SUFFIXES src/googletest NO_CMAKE_FIND_ROOT_PATH)
set(googletest_SOURCE_DIR "${GYRE_GOOGLETEST_DIR}")
if(NOT GYRE_GOOGLETEST_DIR)
  gyre_fetch_sources(googletest https://github.com/google/googletest.git release-1.12.1)
endif()
set(gtest_dir "${googletest_SOURCE_DIR}/googletest")
add_library(gyre_gtest STATIC "${gtest_dir}/src/gtest-all.cc" "${gtest_dir}/src/gtest_main.cc")
target_include_directories(gyre_gtest SYSTEM PUBLIC "${gtest_dir}/include" PRIVATE "${gtest_dir}")
target_compile_options(gyre_gtest PRIVATE -O0 -w)

# What a test executable links to.
add_library(gyre_testing INTERFACE)
target_include_directories(gyre_testing INTERFACE tests tests/core)
target_link_libraries(gyre_testing INTERFACE gyre_gtest gyre_platform)
target_compile_options(gyre_testing INTERFACE -O0)
if(GYRE_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # The tests count allocations in an operator new of their own, which must give way to the sanitizer's.
  target_link_options(gyre_testing INTERFACE LINKER:--allow-multiple-definition)
endif()
if(EMSCRIPTEN)
  target_link_options(gyre_testing INTERFACE -sNODERAWFS -sEXIT_RUNTIME -sENVIRONMENT=node -sWASM_BIGINT)
  # Emscripten hides the environment, which is how CTest names a shard.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/environment.js"
       CONTENT "Module.preRun = [() => Object.assign(ENV, process.env)];\n")
  target_link_options(gyre_testing INTERFACE "--pre-js=${PROJECT_BINARY_DIR}/environment.js")
  # Emscripten writes CommonJS here, whatever the package.json above says.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/package.json" CONTENT "{ \"type\": \"commonjs\" }\n")
endif()

gyre_glob(test_sources tests/core/*_test.cpp)
gyre_glob(support_sources tests/core/*.cpp tests/core/*.c)
list(REMOVE_ITEM support_sources ${test_sources})
gyre_library(gyre_test_support STATIC ${support_sources})
target_link_libraries(gyre_test_support PUBLIC gyre_testing PRIVATE gyre_api)
# Reference implementations live here, and do real arithmetic.
gyre_optimise(-O1 ${support_sources})
gyre_glob(api_test_sources tests/core/api_*)
set_property(SOURCE ${api_test_sources} APPEND PROPERTY INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/core/api/include")

add_executable(gyre_tests $<TARGET_OBJECTS:gyre_api>)
target_link_libraries(gyre_tests PRIVATE gyre_test_support)
# In shards, so that CTest can keep several cores busy.
foreach(shard RANGE 3)
  add_test(NAME core-${shard} COMMAND gyre_tests --gtest_brief=1 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(core-${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

gyre_library(gyre_test_headers OBJECT)
target_link_libraries(gyre_test_headers PRIVATE gyre_testing)
gyre_precompile(gyre_test_headers ${GYRE_PRECOMPILED_HEADERS} <gtest/gtest.h>)

foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_library(${name}_object OBJECT ${source})
  target_link_libraries(${name}_object PUBLIC gyre_test_support)
  target_precompile_headers(${name}_object REUSE_FROM gyre_test_headers)
  target_link_libraries(gyre_tests PRIVATE ${name}_object)
  add_executable(${name} EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${name}_object)
endforeach()

if(GYRE_WITH_CUDA)
  gyre_add_folder(tests/cuda)
endif()
