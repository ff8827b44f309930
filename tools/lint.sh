#!/usr/bin/env bash
# The formatter, the linters and the type checker. Given C++ files, clang-tidy reads only those.
# Usage: tools/lint.sh [FILE.cpp...]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_test_packages git clang-format-14 libmpfr-dev libeigen3-dev libxnnpack-dev \
  libpthreadpool-dev g++-aarch64-linux-gnu
lint_environment
python_environment
frameworks_environment
tools="$PWD/build/conda/lint/bin"

files() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

# One run reports every tool's findings.
status=0
files '*.cpp' '*.hpp' '*.cu' | xargs clang-format-14 --dry-run --Werror || status=1
python3 tools/check_layers.py || status=1
"$tools/ruff" check . || status=1
"$tools/ruff" format --check . || status=1
files '*.py' ':!tests' ':!python/tests' ':!examples/**/test_*.py' ':!**/conftest.py' |
  xargs "$tools/mypy" --strict || status=1

# The code for 128-bit x86 is that of AVX2.
configure build/lint -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DEXACTOPS_BENCH_PEERS=ON \
  -DCMAKE_CXX_FLAGS=-DHWY_DISABLED_TARGETS=HWY_SSSE3 \
  -DEXACTOPS_LIBTORCH="$PWD/build/conda/frameworks" \
  -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
files "${@:-*.cpp}" ':!bench/arm' | xargs python3 tools/tidy.py "$tools" build/lint "$cores" || status=1
# This one is for aarch64 alone.
[ $# -gt 0 ] || "$tools/clang-tidy" --quiet bench/arm/calls.cpp -- --target=aarch64-linux-gnu \
  --gcc-toolchain=/usr --sysroot=/ -march=armv8.2-a+fp16 -std=c++20 -Iinclude || status=1
exit $status
