# shellcheck shell=bash

# run_fuzzer TARGET SECONDS. What it finds stays in build/asan/fuzz/corpus for the next run.
run_fuzzer() {
  local corpus=build/asan/fuzz/corpus/$1 log=build/asan/fuzz/$1.log
  build asan "$1_fuzzer"
  mkdir -p "$corpus"
  if ! "build/asan/$1_fuzzer" -max_total_time="$2" -seed="${GYRE_FUZZ_SEED:-1}" -max_len=16384 -timeout=30 \
    -malloc_limit_mb=512 -artifact_prefix="build/asan/fuzz/$1-" "$corpus" "tests/fuzz/seeds/$1" 2>"$log"; then
    tail -n 60 "$log" >&2
    die "the $1 fuzzer found a fault; see $log"
  fi
  echo "$1: $(tail -n 1 "$log")"
}
