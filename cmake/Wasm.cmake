# gyre_jit: the emitter of wasm kernels. gyre_wasm: the module that the npm package loads, written to dist/.

gyre_glob(jit_sources wasm/jit/*.cpp)
gyre_join(joined_jit_sources ${jit_sources})
gyre_library(gyre_jit STATIC ${joined_jit_sources})
target_include_directories(gyre_jit PUBLIC wasm)
target_link_libraries(gyre_jit PUBLIC gyre_core)
add_library(gyre_platform ALIAS gyre_jit)
gyre_add_folder(wasm/jit)

gyre_glob(module_sources wasm/*.cpp)
list(REMOVE_ITEM module_sources ${jit_sources})
if(module_sources)
  gyre_join(module_sources ${module_sources})
  add_executable(gyre_wasm ${module_sources})
  target_link_libraries(gyre_wasm PRIVATE gyre_jit)
  set_target_properties(gyre_wasm PROPERTIES OUTPUT_NAME gyre RUNTIME_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/dist")
  gyre_add_folder(wasm)
endif()
