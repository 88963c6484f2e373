# gyre_jit: the emitter of wasm kernels. gyre_wasm: the module that the npm package loads, written to dist/.

gyre_glob(jit_sources wasm/jit/*.cpp)
gyre_library(gyre_jit STATIC ${jit_sources})
target_include_directories(gyre_jit PUBLIC wasm)
target_link_libraries(gyre_jit PUBLIC gyre_core)
add_library(gyre_platform ALIAS gyre_jit)
gyre_add_folder(wasm/jit)

# What runs only while a graph is recorded and planned is compiled for size: users download it, and engines
# compile it before the first result.
set(planning_sources ${core_sources})
list(FILTER planning_sources INCLUDE REGEX "^core/(analysis|autodiff|batch|graph|io|lower|ops|optimise|plan)/")
gyre_optimise(-Oz ${planning_sources})

gyre_glob(module_sources wasm/*.cpp)
list(REMOVE_ITEM module_sources ${jit_sources})
if(module_sources)
  add_executable(gyre_wasm ${module_sources})
  target_link_libraries(gyre_wasm PRIVATE gyre_jit)
  set_target_properties(gyre_wasm PROPERTIES OUTPUT_NAME gyre RUNTIME_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/dist")
  gyre_add_folder(wasm)
endif()
