# gyre_core: the portable runtime. gyre_api: the C interface on top of it.

gyre_glob(core_sources core/*.cpp)
gyre_glob(api_sources core/api/*.cpp)
list(REMOVE_ITEM core_sources ${api_sources})
if(EMSCRIPTEN)
  list(REMOVE_ITEM core_sources core/cpu/matmul_avx2.cpp)
endif()
gyre_join(core_sources ${core_sources})
gyre_join(api_sources ${api_sources})

add_library(gyre_core STATIC ${core_sources})
target_include_directories(gyre_core PUBLIC core PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(gyre_core PUBLIC gyre_external)
target_compile_options(gyre_core PRIVATE ${GYRE_OPTIMISE_COLD})
gyre_precompile(gyre_core ${GYRE_PRECOMPILED_HEADERS})

set(hot_folders "fft|interpreter|cpu")
set(warm_folders "base|runtime|driver")
foreach(source IN LISTS core_sources)
  if(source MATCHES "(^|/joined/)core/cpu/decompose/")
    # Its inner loops are unrolled already, and as wasm Eigen's solvers are smaller this way than as cold code.
    gyre_optimise("${GYRE_OPTIMISE_WARM}" ${source})
  elseif(source MATCHES "(^|/joined/)core/(${hot_folders})/")
    gyre_optimise("${GYRE_OPTIMISE_HOT}" ${source})
  elseif(source MATCHES "(^|/joined/)core/(${warm_folders})/")
    gyre_optimise("${GYRE_OPTIMISE_WARM}" ${source})
  endif()
  if(source MATCHES "(^|/joined/)core/cpu/")
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS ${GYRE_EIGEN_OPTIONS})
  endif()
  # Only FFTs and matrix products may contract.
  if(source MATCHES "(^|/joined/)core/(fft/|cpu/matmul)")
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
  endif()
  # Packed into vectors, a lone channel's sections would wait for shuffles, and take up to three times as long.
  if(source STREQUAL "core/cpu/recursive_filter.cpp")
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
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
