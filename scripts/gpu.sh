# shellcheck shell=bash
# The checks that need a GPU. They run from a packed folder, so the GPU's machine needs no network, Node or compiler.

gpu_folder=build/gpu-check
gpu_parts=(quick tests sanitizer bench everyday)
gpu_pack_megabytes=40

# Of quick's two minutes, a few seconds are left for starting and stopping.
gpu_quick_seconds=110
gpu_quick_test_seconds=75
# Above all, what rests on how the real driver and libraries behave. The longest come first.
gpu_quick_patterns=(
  'CudaLoops.AreAcceptedAsGraphs'
  'Part/CudaConformance.GivesTheReferenceResults/'{0,7,11,12}
  'Part/CudaConformance.GivesThemInALoopToo/0'
  'Each/CudaFftKind.TakesAnyAxesAtAnyAlignment/*'
  'Each/CudaLoop.MatchesTheCpu/*'
  'CudaFft.*'
  'CudaLoops.SwitchBucketsAsLanesFinish'
  'CudaLoops.GrowTheirTapes'
  'CudaLoops.StopAtAFailure*'
  'CudaLoops.PauseAfterAnyTrip*'
  'CudaRoutines.PauseAndResume*'
  'CudaKernels.LongReductions*'
  'CudaKernels.GiveTheCpusBits*'
  'CudaVariables.*'
  'Each/CudaLoop.GivesTheSameBitsWhereverItPauses/'{deepNest,kernelsInAGraph,lanesWithInnerLoops}
  'CudaKernels.Partitions*'
)

# --cpu swaps these, to try the scripts with no GPU.
gpu_test_flags=(--gpu)
gpu_bench_flags=()

# A pattern that matches nothing is an error, so that a renamed test cannot drop out unseen.
list_quick_gpu_tests() {
  local pattern
  for pattern in "${gpu_quick_patterns[@]}"; do
    "$gpu_folder/cuda_tests" --gtest_list_tests --gtest_filter="$pattern" |
      awk '/^[^ ]/ { suite = $1 } /^  / { print suite $1; found = 1 } END { exit !found }' ||
      die "no test of cuda_tests matches $pattern, which gpu_quick_patterns names"
  done
}

gpu_pack_bytes() { du -sb "$gpu_folder" | cut -f1; }

# Builds the programs, and copies them with the libraries that a plain Linux system lacks and the everyday programs.
pack_gpu_check() {
  local program
  configure native
  [[ -f build/tests/cuda/CTestTestfile.cmake ]] || die "gpu-check needs the headers of CUDA 12.4 or later; see docs/gpu.md"
  build native cuda_tests bench_gpu
  build_package
  rm -rf "$gpu_folder"
  mkdir -p "$gpu_folder/lib"
  for program in cuda_tests bench_gpu; do strip -o "$gpu_folder/$program" "build/$program"; done
  ldd build/cuda_tests build/bench_gpu | awk '$3 ~ "^/" && ($3 !~ "^/(usr/)?lib" || $1 ~ /^lib(hwy|fftw)/) { print $3 }' |
    sort -u | xargs -r cp -t "$gpu_folder/lib"
  find "$gpu_folder/lib" -type f -exec strip --strip-debug {} +
  list_quick_gpu_tests >"$gpu_folder/quick.txt"
  node bench/gpu_pack.mjs "$gpu_folder/everyday"
  (($(gpu_pack_bytes) <= gpu_pack_megabytes * 1000000)) ||
    die "$gpu_folder has $(gpu_pack_bytes) bytes, which is over its limit of $gpu_pack_megabytes MB"
}

gpu_processes() { echo $((jobs < 16 ? jobs : 16)); }

# gpu_bench SCRIPT ARGUMENT...
gpu_bench() { "${GYRE_PYTHON:-python3}" -B "bench/$1" "$gpu_folder/bench_gpu" "${@:2}" "${gpu_bench_flags[@]}"; }

# quick_gpu_test NAME DEADLINE: in a process of its own, as a fault on the device fails all that follows it in one.
quick_gpu_test() {
  local start=$SECONDS status=0 log=$gpu_folder/quick-${1//\//-}.log
  ((start < $2)) || { echo "NOT RUN $1: no time was left" && return; }
  timeout --foreground --kill-after=1 $(($2 - start)) \
    "$gpu_folder/cuda_tests" "${gpu_test_flags[@]}" --gtest_brief=1 --gtest_filter="$1" >"$log" 2>&1 || status=$?
  case $status in
    0) echo "ok      $1, $((SECONDS - start)) s" ;;
    124) echo "STOPPED $1: time ran out after $((SECONDS - start)) s" ;;
    *) printf 'FAILED  %s\n%s\n' "$1" "$(head -n 12 "$log" | sed 's/^/        /')" ;;
  esac
}

# quick_gpu_tests DEADLINE
quick_gpu_tests() {
  local name started=0
  while read -r name; do
    ((started++ < $(gpu_processes))) || wait -n
    quick_gpu_test "$name" "$1" &
  done <"$gpu_folder/quick.txt"
  wait
}

gpu_check_quick() {
  local start=$SECONDS passed total
  printf '\n== quick\n'
  quick_gpu_tests $((start + gpu_quick_test_seconds)) | tee "$gpu_folder/quick.log"
  passed=$(grep -c '^ok ' "$gpu_folder/quick.log")
  total=$(wc -l <"$gpu_folder/quick.txt")
  printf '%s of %s tests passed in %s s\n\n' "$passed" "$total" $((SECONDS - start))
  gpu_bench gpu.py --quick --seconds $((start + gpu_quick_seconds - SECONDS)) && ((passed == total))
}

# gpu_tests LABEL COMMAND...: runs cuda_tests in as many processes as there are jobs, since NVRTC takes most of the time.
gpu_tests() {
  local shard status=0 processes=() shards
  shards=$(gpu_processes)
  printf '\n== %s\n' "$1"
  for ((shard = 0; shard < shards; shard++)); do
    GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard "${@:2}" "${gpu_test_flags[@]}" --gtest_brief=1 \
      >"$gpu_folder/$1-$shard.log" 2>&1 &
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
  # These two follow shared memory and barriers, which only these tests' kernels use.
  for tool in racecheck synccheck; do
    gpu_tests $tool "$sanitizer" --tool $tool --error-exitcode 1 "$gpu_folder/cuda_tests" \
      --gtest_filter='*Reduc*:*Partition*:CudaSteps.*:Each/CudaLoop.MatchesTheCpu/*' || status=1
  done
  return $status
}

gpu_check_bench() {
  printf '\n== bench\n'
  gpu_bench gpu.py
}

gpu_check_everyday() {
  printf '\n== everyday\n'
  gpu_bench gpu_everyday.py "$gpu_folder/everyday"
}

use_cpu_for_gpu_check() {
  gpu_test_flags=()
  gpu_bench_flags=(--cpu)
  [[ -z ${GYRE_PYTHON:-} ]] || return 0
  need_reference
  GYRE_PYTHON=$GYRE_REFERENCE/bin/python
}

# run_gpu_check [--cpu] [PART...]: a failing part does not hide the others.
run_gpu_check() {
  local part reason device=gpu failed=()
  if [[ ${1:-} == --cpu ]]; then
    device=cpu
    shift
    (($# > 0)) || set -- quick bench everyday
  fi
  (($# > 0)) || set -- "${gpu_parts[@]}"
  for part in "$@"; do
    [[ " ${gpu_parts[*]} " == *" $part "* ]] || die "there is no part '$part'; the parts are ${gpu_parts[*]}"
    [[ $device/$part != cpu/sanitizer ]] || die "the part sanitizer needs a GPU"
  done
  if [[ $device == cpu ]]; then
    use_cpu_for_gpu_check
  elif ! [[ -e /dev/nvidiactl || -e /dev/dxg ]] && ! have nvidia-smi; then
    die "gpu-check needs an NVIDIA GPU, and this machine has no driver for one. Nothing was checked.
     To check on another machine, see ./dev gpu-check pack in docs/gpu.md."
  fi
  # A folder that was packed elsewhere is used as it is.
  [[ -x $gpu_folder/cuda_tests && ! -f build/build.ninja ]] || pack_gpu_check
  export LD_LIBRARY_PATH=$PWD/$gpu_folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  reason=$("$gpu_folder/cuda_tests" "${gpu_test_flags[@]}" --gtest_list_tests) ||
    die "no GPU can be used: ${reason#skipped: }. Nothing was checked."
  echo "${reason%%$'\n'*}"
  rm -f "$gpu_folder"/*.log
  for part in "$@"; do "gpu_check_$part" || failed+=("$part"); done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}; the logs are in $gpu_folder"
  echo "passed on the ${device^^}: $*"
}

command_gpu_check() {
  [[ $* == pack ]] || { run_gpu_check "$@"; return; }
  pack_gpu_check
  echo "Copy the checkout with $gpu_folder ($(($(gpu_pack_bytes) / 1000000 + 1)) MB) to a GPU's machine," \
    "and run ./dev gpu-check there."
}
