# shellcheck shell=bash
# Fetches what the build needs into a user cache, without root, and names what it cannot fetch.

cache=${GYRE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gyre}
native_packages=(eigen=5.0.1 libhwy=1.4.0 flatbuffers=25.12.19 cli11=2.7.2 libsndfile=1.2.2 ccache=4.14)
format_packages=(libpng=1.6.59 libjpeg-turbo=3.2.0 libtiff=4.7.2 libexif=0.6.26 libzip=1.12.1)
wasm_packages=(emscripten=3.1.58)
reference_packages=(jax=0.10.2 'jaxlib=*=*cpu*' numpy scipy)

die() {
  echo "dev: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# conda_prefix NAME PACKAGE...: installs the packages into $cache/NAME, unless that was done before.
conda_prefix() {
  local prefix=$cache/$1 installer
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  installer=$(type -P micromamba mamba conda | head -n 1) || true
  installer=${installer:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  [[ -n $installer ]] || die "micromamba (or conda) is needed to fetch $*.
     It installs without root: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  echo "dev: fetching $* into $prefix" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/.packages"
}

# major_minor COMMAND: its version as a number that compares well, 3.25 as 3025; 0 if it is not installed.
major_minor() {
  if have "$1" && [[ $("$1" --version 2>&1) =~ ([0-9]+)\.([0-9]+) ]]; then
    echo $((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
  else
    echo 0
  fi
}

# tool COMMAND OLDEST NEWEST PACKAGE...: keeps the system's COMMAND if its version is in range, else fetches one.
tool() {
  local version
  version=$(major_minor "$1")
  ((version >= $2 && version <= $3)) && return
  conda_prefix "$1" "${@:4}"
  PATH=$cache/$1/bin:$PATH
}

# apt_download PACKAGE: into the present folder. The system's lists may be missing or stale, and updating them
# takes root, so the second try uses lists of its own.
apt_download() {
  local own_lists=(-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/lists")
  apt-get download -qq "$1" 2>/dev/null && return
  mkdir -p lists/partial
  apt-get "${own_lists[@]}" update -qq && apt-get "${own_lists[@]}" download -qq "$1"
}

# debian_sources PACKAGE FILE: unpacks a Debian package unless /usr/FILE exists. Failing that, CMake clones it.
debian_sources() {
  [[ -e /usr/$2 || -e $cache/sources/usr/$2 ]] && return
  have apt-get || return 0
  echo "dev: fetching $1 into $cache/sources" >&2
  mkdir -p "$cache/sources"
  (cd "$cache/sources" && apt_download "$1" && dpkg-deb --extract "$1"_*.deb . && rm "$1"_*.deb) >&2 ||
    echo "dev: apt-get could not download $1; going on without it" >&2
}

need_build_tools() {
  have "${CXX:-c++}" || die "a C++20 compiler is needed: g++ 12 or later (apt install g++), or Xcode's (xcode-select --install)"
  tool cmake 3024 999999 cmake=3.31
  tool ninja 1010 999999 ninja=1.13
  conda_prefix native "${native_packages[@]}"
  conda_prefix formats "${format_packages[@]}"
  conda_prefix dlpack dlpack=1.3
  debian_sources libkissfft-dev include/kissfft/kissfft.hh
  debian_sources googletest src/googletest/googletest/src/gtest-all.cc
}

need_llvm() { conda_prefix llvm libllvm22=22.1.8; }

need_clang() {
  have clang++ || die "the sanitizers and fuzzers need Clang (apt install clang libclang-rt-dev)"
}

need_node() { tool node 20000 999999 nodejs=22; }

need_emscripten() {
  need_node
  conda_prefix wasm "${wasm_packages[@]}"
}

need_npm_packages() {
  need_node
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund
}

need_benchmark_peers() {
  need_node
  (cd bench && need_npm_packages)
}

# NumPy, SciPy and JAX: references and peers, never shipped.
need_reference() {
  conda_prefix reference "${reference_packages[@]}"
  export GYRE_REFERENCE=$cache/reference
}

# With gmpy2, mpmath gives the same digits sooner.
need_mpmath() { conda_prefix coefficients python=3.12 mpmath=1.3 gmpy2; }

# The tests' reference needs NumPy alone, which is much less to fetch.
need_numpy() {
  if [[ -f $cache/reference/.packages ]]; then
    export GYRE_PYTHON=$cache/reference/bin/python
  else
    conda_prefix numpy numpy=2
    export GYRE_PYTHON=$cache/numpy/bin/python
  fi
}

# Pillow, tifffile and NumPy write and read the files that the command line is tested against.
need_pillow() {
  conda_prefix pillow python=3.14 numpy=2 pillow=12.3 tifffile=2026.9.20
  export GYRE_PILLOW_PYTHON=$cache/pillow/bin/python
}

# A recording for the test of the main job.
need_speech() {
  local file=share/sounds/alsa/Front_Center.wav
  debian_sources alsa-utils "$file"
  [[ -e /usr/$file ]] || export GYRE_SPEECH=$cache/sources/usr/$file
}

# Each major version of clang-format lays code out a little differently.
need_linters() {
  tool clang-format 14000 14999 clang-format=14
  tool clang-tidy 14000 14999 clang-tools=14
}

# Each release of these finds a little more, so the system's are not used.
need_python_linters() {
  conda_prefix python-linters ruff=0.16 mypy=2.3
}
