#!/usr/bin/env bash
# The formatter, the linters and the type checker, on all code.
source "$(dirname "$0")/common.sh"

install_test_packages git clang-format-14 clang-tidy-19 libomp-19-dev libmpfr-dev libeigen3-dev
conda_environment python python=3.12 ruff=0.16 mypy numpy ml_dtypes safetensors
conda_environment libtorch 'libtorch=*=cpu_*'
PATH="$PWD/build/conda/python/bin:$PATH"

files() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

files '*.cpp' '*.hpp' | xargs clang-format-14 --dry-run --Werror
ruff check .
ruff format --check .
files '*.py' ':!tests' | xargs mypy --strict

# The analyzer's budget for a function is a tenth of its default, which would take most of an hour.
configure build/lint -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DEXACTOPS_BENCH_PEERS=ON \
  -DEXACTOPS_LIBTORCH="$PWD/build/conda/libtorch"
files '*.cpp' | xargs -n 1 -P "$(getconf _NPROCESSORS_ONLN)" clang-tidy-19 -p build/lint --quiet \
  --extra-arg={-Wno-unknown-warning-option,-fno-caret-diagnostics,-Xclang,-analyzer-config,-Xclang,max-nodes=20000}
