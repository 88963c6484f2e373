# shellcheck shell=bash
# The test suites. Each builds what it needs.

default_suites=(native wasm js cli package browser)

# node_tests FOLDER: runs the *.test.mjs files of tests/FOLDER.
node_tests() {
  need_node
  node --test --test-reporter=spec --test-concurrency="$jobs" "tests/$1"/*.test.mjs
}

# core_tests CONFIGURATION
core_tests() {
  build "$1"
  ctest --test-dir "$(build_folder "$1")" --output-on-failure --no-tests=error --parallel "$jobs"
}

run_suite() {
  case $1 in
    native | wasm | asan) core_tests "$1" ;;
    tsan) run_unit tsan gyre_tests --gtest_brief=1 --gtest_filter='*Thread*:*Pool*:*Concurren*' ;;
    js | cli | package | browser)
      build native gyre_cli gyre_shared
      build_package
      need_numpy
      node_tests "$1"
      ;;
    *) die "there is no suite '$1'; the suites are ${default_suites[*]} asan tsan" ;;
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
