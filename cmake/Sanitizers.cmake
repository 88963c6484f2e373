# Builds with GYRE_SANITIZE. Instrumented code is slow to compile, so they leave cold code unoptimised, and
# make each kernel for one instruction set.

include(CheckCXXCompilerFlag)

add_compile_options(-fsanitize=${GYRE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
add_link_options(-fsanitize=${GYRE_SANITIZE})
add_compile_definitions(_GLIBCXX_ASSERTIONS HWY_COMPILE_ONLY_STATIC)
set(GYRE_OPTIMISE_COLD -O0)
set(GYRE_OPTIMISE_WARM -O0)
set(GYRE_OPTIMISE_HOT -O1)

# The set that this machine would choose at run time: wide vectors are the likeliest to overrun a buffer.
check_cxx_compiler_flag(-march=native GYRE_HAS_MARCH_NATIVE)
if(GYRE_HAS_MARCH_NATIVE)
  add_compile_options(-march=native)
endif()
# Eigen stops at AVX2, as in any other build. Instrumenting its AVX-512 products takes many minutes.
check_cxx_compiler_flag("-Werror -mno-avx512f" GYRE_CAN_DISABLE_AVX512)
if(GYRE_CAN_DISABLE_AVX512)
  set(GYRE_EIGEN_OPTIONS -mno-avx512f)
endif()

if(GYRE_FUZZ)
  # Paths through the standard library and Eigen tell the fuzzer nothing about the program.
  set(uncovered "${PROJECT_BINARY_DIR}/generated/uncovered.txt")
  set(mangled_prefixes _ZSt _ZNSt _ZNKSt _ZN9__gnu_cxx _ZNK9__gnu_cxx _ZN5Eigen _ZNK5Eigen)
  list(JOIN mangled_prefixes "*\nfun:" patterns)
  file(CONFIGURE OUTPUT "${uncovered}" CONTENT "fun:${patterns}*\n")
  add_compile_options(-fsanitize=fuzzer-no-link -fsanitize-coverage-ignorelist=${uncovered})
  list(APPEND GYRE_OPTIMISE_HOT -fno-sanitize-coverage=trace-cmp)
endif()
