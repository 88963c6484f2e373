# shellcheck shell=bash
# The test suites. Each builds what it needs.

# Every folder of tests/ that has *.test.mjs files is a suite.
default_suites=(native wasm)
for folder in tests/*/; do
  if compgen -G "$folder*.test.mjs" >/dev/null; then default_suites+=("$(basename "$folder")"); fi
done

# Tests keep their compiled code out of the user's cache.
test_code_cache=$PWD/build/code-cache

# node_tests FOLDER: runs the *.test.mjs files of tests/FOLDER.
node_tests() {
  need_node
  node --test --test-reporter=spec --test-concurrency="$jobs" "tests/$1"/*.test.mjs
}

# core_tests CONFIGURATION [TARGET...]
core_tests() {
  build "$@"
  ctest --test-dir "$(build_folder "$1")" --output-on-failure --no-tests=error --parallel "$jobs"
}

run_suite() {
  export GYRE_CODE_CACHE=$test_code_cache
  case $1 in
    native | wasm) core_tests "$1" ;;
    asan)
      # Instrumented planning and interpreting are slow. RoutinesOnThreads still interprets every case, at one width.
      GTEST_FILTER=-Conformance.RoutinesAtEveryWidth GYRE_RANDOM_SCALE=${GYRE_RANDOM_SCALE:-0.3} \
        GYRE_ROW_STRIDE=${GYRE_ROW_STRIDE:-5} core_tests asan
      build_package
      need_pillow
      GYRE_BUILD=build/asan node_tests cli
      ;;
    tsan) GTEST_FILTER='*Thread*:*Pool*:*Concurren*:*Worker*' core_tests tsan gyre_tests ;;
    *)
      [[ " ${default_suites[*]} " == *" $1 "* ]] ||
        die "there is no suite '$1'; the suites are ${default_suites[*]} asan tsan"
      build native gyre_cli gyre_shared
      build_package
      need_numpy
      [[ $1 != cli ]] || need_pillow
      [[ $1 != js ]] || need_speech
      [[ $1 != python ]] || need_python_environment
      [[ $1 != cuda || ! -f build/tests/cuda/CTestTestfile.cmake ]] || build native cuda_tests
      [[ $1 != docs ]] || build native list_ops
      node_tests "$1"
      ;;
  esac
}

# A failing suite does not hide the others. Each runs in a process of its own, since `set -e` has no effect
# in a function whose status is tested.
run_suites() {
  local suite failed=()
  for suite in "$@"; do
    printf '\n== %s\n' "$suite"
    ./dev test "$suite" || failed+=("$suite")
  done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
  echo "passed: $*"
}
