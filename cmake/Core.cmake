# gyre_core: the portable runtime. gyre_api: the C interface on top of it.

gyre_glob(core_sources core/*.cpp)
gyre_glob(api_sources core/api/*.cpp)
list(REMOVE_ITEM core_sources ${api_sources})
gyre_join(core_sources ${core_sources})
gyre_join(api_sources ${api_sources})

add_library(gyre_core STATIC ${core_sources})
target_include_directories(gyre_core PUBLIC core PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(gyre_core PUBLIC gyre_external)

set(hot_folders "fft|interpreter|cpu")
set(cold_folders "kernels|graph|emit|ops|record|analysis|autodiff|batch|lower|optimise|plan|io|binding")
foreach(source IN LISTS core_sources)
  if(source MATCHES "(^|/joined/)core/(${hot_folders})/")
    gyre_optimise("${GYRE_OPTIMISE_HOT}" ${source})
  elseif(source MATCHES "(^|/joined/)core/(${cold_folders})/")
    gyre_optimise("${GYRE_OPTIMISE_COLD}" ${source})
  endif()
  # Only FFTs and matrix products may contract.
  if(source MATCHES "(^|/joined/)core/(fft/|cpu/matmul)")
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
  endif()
endforeach()

gyre_glob(schemas core/*.fbs)
foreach(schema IN LISTS schemas)
  cmake_path(GET schema STEM name)
  set(header "${PROJECT_BINARY_DIR}/generated/${name}_generated.h")
  add_custom_command(
    OUTPUT "${header}"
    COMMAND ${GYRE_FLATC} --cpp --scoped-enums --gen-object-api -o "${PROJECT_BINARY_DIR}/generated"
            "${PROJECT_SOURCE_DIR}/${schema}"
    DEPENDS ${schema})
  list(APPEND generated_headers "${header}")
endforeach()
add_custom_target(gyre_generated DEPENDS ${generated_headers})
add_dependencies(gyre_core gyre_generated)

gyre_library(gyre_api OBJECT ${api_sources})
target_include_directories(gyre_api PRIVATE core/api/include)
target_link_libraries(gyre_api PUBLIC gyre_core)
target_compile_definitions(gyre_api PRIVATE GYRE_VERSION="${PROJECT_VERSION}")
