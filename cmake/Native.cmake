# gyre_native: threads, LLVM and CUDA. gyre::gyre: the shared library. gyre_cli: the `gyre` command.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
# An installed copy finds the libraries that it was linked with, wherever they are.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_library(gyre_cache STATIC native/cache/disk_cache.cpp)
target_include_directories(gyre_cache PUBLIC native)

gyre_glob(native_sources native/*.cpp)
list(FILTER native_sources EXCLUDE REGEX "^native/(cache|cli|cuda)/")
gyre_library(gyre_native STATIC ${native_sources})
target_include_directories(gyre_native PUBLIC native)
target_link_libraries(gyre_native PUBLIC gyre_core gyre_cache Threads::Threads ${CMAKE_DL_LIBS})
add_library(gyre_platform ALIAS gyre_native)

# LLVM is opened at run time: from where it was found here, or else wherever the loader finds it.
if(APPLE)
  set(llvm_file libLLVM.22.1.dylib)
else()
  set(llvm_file libLLVM.so.22.1)
endif()
find_path(GYRE_LLVM_FOLDER ${llvm_file} PATH_SUFFIXES lib)
set_property(SOURCE native/llvm/library.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  GYRE_LLVM_FOLDER="${GYRE_LLVM_FOLDER}" GYRE_LLVM_FILE="${llvm_file}")

include(cmake/Cuda.cmake)

add_library(gyre_shared SHARED)
add_library(gyre::gyre ALIAS gyre_shared)
target_link_libraries(gyre_shared PRIVATE gyre_api gyre_native)
target_include_directories(gyre_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/api/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gyre_shared INTERFACE cxx_std_20)
set_target_properties(gyre_shared PROPERTIES OUTPUT_NAME gyre EXPORT_NAME gyre VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
  # Hidden visibility alone would still export the standard library's template instances.
  target_link_options(gyre_shared PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gyre)
write_basic_package_version_file(gyreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS gyre_shared EXPORT gyre)
install(EXPORT gyre NAMESPACE gyre:: FILE gyreConfig.cmake DESTINATION ${package_dir})
install(FILES "${PROJECT_BINARY_DIR}/gyreConfigVersion.cmake" DESTINATION ${package_dir})
install(DIRECTORY core/api/include/gyre TYPE INCLUDE)

gyre_glob(cli_sources native/cli/*.cpp)
if(GYRE_BUILD_CLI AND cli_sources)
  gyre_use_headers(CLI11 CLI CLI.hpp)
  find_path(GYRE_SNDFILE_INCLUDE_DIR sndfile.h REQUIRED)
  find_library(GYRE_SNDFILE_LIBRARY sndfile REQUIRED)
  gyre_join(cli_sources ${cli_sources})
  add_executable(gyre_cli ${cli_sources})
  target_compile_options(gyre_cli PRIVATE ${GYRE_OPTIMISE_COLD})
  target_compile_definitions(gyre_cli PRIVATE GYRE_VERSION="${PROJECT_VERSION}")
  target_include_directories(gyre_cli SYSTEM PRIVATE "${GYRE_SNDFILE_INCLUDE_DIR}")
  target_link_libraries(gyre_cli PRIVATE gyre_native ${GYRE_SNDFILE_LIBRARY})
  set_target_properties(gyre_cli PROPERTIES OUTPUT_NAME gyre)
  install(TARGETS gyre_cli)
endif()
