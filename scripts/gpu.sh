# shellcheck shell=bash
# The checks that need a GPU. They run from a packed folder, so the GPU's machine needs no network or compiler.

gpu_folder=build/gpu-check

# Builds the programs, and copies them with the libraries that a plain Linux system lacks.
pack_gpu_check() {
  local program
  configure native
  [[ -f build/tests/cuda/CTestTestfile.cmake ]] || die "gpu-check needs the headers of CUDA 12.4 or later; see docs/gpu.md"
  build native cuda_tests bench_gpu
  rm -rf "$gpu_folder"
  mkdir -p "$gpu_folder/lib"
  for program in cuda_tests bench_gpu; do strip -o "$gpu_folder/$program" "build/$program"; done
  ldd build/cuda_tests build/bench_gpu | awk '$3 ~ "^/" && ($3 !~ "^/(usr/)?lib" || $1 ~ /^lib(hwy|fftw)/) { print $3 }' |
    sort -u | xargs -r cp -t "$gpu_folder/lib"
  find "$gpu_folder/lib" -type f -exec strip --strip-debug {} +
}

# gpu_tests LABEL COMMAND...: runs cuda_tests in as many processes as there are jobs, since NVRTC takes most of the time.
gpu_tests() {
  local shard status=0 processes=() shards=$((jobs < 16 ? jobs : 16))
  printf '\n== %s\n' "$1"
  for ((shard = 0; shard < shards; shard++)); do
    GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard "${@:2}" --gpu --gtest_brief=1 >"$gpu_folder/$1-$shard.log" 2>&1 &
    processes+=($!)
  done
  for shard in "${!processes[@]}"; do
    wait "${processes[shard]}" && continue
    status=1
    tail -n 40 "$gpu_folder/$1-$shard.log"
  done
  cat "$gpu_folder/$1"-*.log | awk '/^On / { on = $0 } /^\[  PASSED  \]/ { passed += $4 } END { print on ": " passed + 0 " tests passed" }'
  return $status
}

gpu_check_tests() { gpu_tests tests "$gpu_folder/cuda_tests"; }

gpu_check_sanitizer() {
  local tool sanitizer status=0
  sanitizer=$(PATH=$PATH:${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/bin type -P compute-sanitizer) ||
    { echo "compute-sanitizer was not found" && return 1; }
  # Statuses are Gyre's to check, and some tests provoke them.
  gpu_tests memcheck "$sanitizer" --error-exitcode 1 --report-api-errors no "$gpu_folder/cuda_tests" || status=1
  # These two follow shared memory and barriers, which only reductions and partitions use.
  for tool in racecheck synccheck; do
    gpu_tests $tool "$sanitizer" --tool $tool --error-exitcode 1 "$gpu_folder/cuda_tests" \
      --gtest_filter='*Reduc*:*Partition*' || status=1
  done
  return $status
}

gpu_check_bench() {
  printf '\n== bench\n'
  "${GYRE_PYTHON:-python3}" bench/gpu.py "$gpu_folder/bench_gpu"
}

# run_gpu_check PART...: a failing part does not hide the others.
run_gpu_check() {
  local part reason failed=()
  for part in "$@"; do
    declare -F "gpu_check_$part" >/dev/null || die "there is no part '$part'; the parts are tests sanitizer bench"
  done
  [[ -e /dev/nvidiactl || -e /dev/dxg ]] || have nvidia-smi ||
    die "gpu-check needs an NVIDIA GPU, and this machine has no driver for one. Nothing was checked.
     To check on another machine, see ./dev gpu-check pack in docs/gpu.md."
  # A folder that was packed elsewhere is used as it is.
  [[ -x $gpu_folder/cuda_tests && ! -f build/build.ninja ]] || pack_gpu_check
  export LD_LIBRARY_PATH=$PWD/$gpu_folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  reason=$("$gpu_folder/cuda_tests" --gpu --gtest_list_tests) || die "no GPU can be used: ${reason#skipped: }. Nothing was checked."
  rm -f "$gpu_folder"/*.log
  for part in "$@"; do "gpu_check_$part" || failed+=("$part"); done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}; the logs are in $gpu_folder"
  echo "passed: $*"
}

command_gpu_check() {
  if [[ $* == pack ]]; then
    pack_gpu_check
    echo "Copy the checkout with $gpu_folder ($(du -sh "$gpu_folder" | cut -f1)) to a GPU's machine, and run ./dev gpu-check there."
  elif (($# == 0)); then
    run_gpu_check tests sanitizer bench
  else
    run_gpu_check "$@"
  fi
}
