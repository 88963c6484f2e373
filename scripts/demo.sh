# shellcheck shell=bash

# run_demo [IN.wav]: Griffin-Lim in Node, then the graph that Node saved, natively.
run_demo() {
  local folder=build/demo
  local input=${1:-$folder/sample.wav}
  build native gyre_cli
  build_package
  mkdir -p "$folder"
  (($# > 0)) || node scripts/sample-wav.mjs "$input"
  show node examples/griffin-lim.mjs "$input" "$folder"
  show build/gyre run "$folder/griffin-lim.gyre" -i "audio=$input" -i trips=32 -o "y=$folder/native.wav"
  printf '\nBoth recovered %s from the magnitudes of its spectrogram: listen to %s and %s.\n' \
    "$input" "$folder/node.wav" "$folder/native.wav"
}

show() {
  local TIMEFORMAT='(%2R s)'
  printf '\n$ %s\n' "$*"
  time "$@"
}
