# shellcheck shell=bash
# The build configurations: native (build/), and wasm, asan and tsan (each in its folder under build/).

jobs=${GYRE_JOBS:-$(getconf _NPROCESSORS_ONLN)}

build_folder() { if [[ $1 == native ]]; then echo build; else echo "build/$1"; fi; }

is_configuration() { [[ $1 =~ ^(native|wasm|asan|tsan)$ ]]; }

configure() {
  local folder options=() launcher=()
  folder=$(build_folder "$1")
  need_build_tools
  case $1 in
    wasm)
      need_emscripten
      launcher=("$cache/wasm/bin/python3" "$cache/wasm/bin/emcmake")
      export EMSDK_PYTHON=$cache/wasm/bin/python3
      options=("-DCMAKE_CROSSCOMPILING_EMULATOR=$(command -v node)")
      ;;
    asan) options=("-DGYRE_SANITIZE=address,undefined" -DGYRE_FUZZ=ON) ;;
    tsan) options=(-DGYRE_SANITIZE=thread) ;;
  esac
  [[ $1 == wasm ]] || need_llvm
  if [[ $1 == ?san ]]; then
    need_clang
    options+=(-DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DGYRE_CUDA=OFF)
  fi
  local prefixes="$cache/native;$cache/formats;$cache/dlpack;$cache/llvm;$cache/sources/usr"
  [[ -f $folder/build.ninja ]] && grep -qF "=$prefixes" "$folder/CMakeCache.txt" && return
  ${launcher[@]+"${launcher[@]}"} cmake -S . -B "$folder" -G Ninja --log-level=WARNING \
    "-DCMAKE_PREFIX_PATH=$prefixes" ${options[@]+"${options[@]}"}
}

# build CONFIGURATION [TARGET...]
build() {
  configure "$1"
  ninja -C "$(build_folder "$1")" -j "$jobs" "${@:2}"
}

build_package() {
  build wasm gyre_wasm
  need_npm_packages
  npm run --silent build
}

# run_unit CONFIGURATION TARGET [ARGUMENT...]: builds and runs one GoogleTest binary.
run_unit() {
  build "$1" "$2"
  if [[ $1 == wasm ]]; then
    node "build/wasm/$2.js" "${@:3}"
  else
    "$(build_folder "$1")/$2" "${@:3}"
  fi
}
