# shellcheck shell=bash
# Formatting and static checks, on all code, tests included.

project_files() { git ls-files --cached --others --exclude-standard -- "$@"; }

lint_format() {
  need_linters
  project_files '*.cpp' '*.hpp' '*.c' '*.h' | xargs clang-format --dry-run --Werror
}

lint_js() {
  build_package
  npx --no-install eslint --max-warnings 0 .
  npx --no-install tsc --project scripts/generate
}

# These are not held to Ruff and mypy. Every other Python file is.
unchecked_python=(
  bench/harness/peer.py
  bench/peers/with_{jax,numpy,scipy_fft}.py
  tests/conformance/generator/{__main__,algebra,arrays,elementwise,large,loops,references,spectra,table}.py
  tests/js/griffin_lim.py
)

lint_python() {
  need_python_linters
  local folder tools=$cache/python-linters/bin files=('*.py' "${unchecked_python[@]/#/:!}")
  project_files "${files[@]}" | xargs "$tools/ruff" check
  project_files "${files[@]}" | xargs "$tools/ruff" format --check
  need_python_environment
  "$tools/mypy" --python-version 3.11 --python-executable "$GYRE_PYTHON_ENVIRONMENT/bin/python" python
  files+=(':!python' ':!tests/python')
  # One folder at a time, as mypy refuses two modules of one name.
  for folder in $(project_files "${files[@]}" | xargs -n 1 dirname | sort -u); do
    project_files "${files[@]}" | grep "^$folder/[^/]*$" | xargs "$tools/mypy"
  done
}

# lint_tidy [FILE...]: with no files, all of them.
lint_tidy() {
  need_linters
  need_emscripten
  build native gyre_generated
  GYRE_EMSCRIPTEN_INCLUDE=$(echo "$cache"/wasm/lib/emscripten-*/cache/sysroot/include)
  export GYRE_EMSCRIPTEN_INCLUDE
  node scripts/tidy.mjs "$jobs" "$@"
}
