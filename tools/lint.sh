#!/usr/bin/env bash
# The formatter, the linters and the type checker. Given C++ files, clang-tidy reads only those.
# Usage: tools/lint.sh [FILE.cpp...]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_test_packages git clang-format-14 libmpfr-dev libeigen3-dev
lint_environment
python_environment
frameworks_environment
tools="$PWD/build/conda/lint/bin"

files() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

# One run reports every tool's findings.
status=0
files '*.cpp' '*.hpp' | xargs clang-format-14 --dry-run --Werror || status=1
python3 tools/check_layers.py || status=1
"$tools/ruff" check . || status=1
"$tools/ruff" format --check . || status=1
files '*.py' ':!tests' ':!python/tests' ':!examples/**/test_*.py' ':!**/conftest.py' |
  xargs "$tools/mypy" --strict || status=1

# The code for the two oldest x86 targets is that of AVX2.
configure build/lint -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DEXACTOPS_BENCH_PEERS=ON -DEXACTOPS_UNITY_BUILD=OFF \
  -DCMAKE_CXX_FLAGS="-D'HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)'" \
  -DEXACTOPS_LIBTORCH="$PWD/build/conda/frameworks" \
  -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
# The analyzer's budget for a function is a tenth of its default, which would take most of an hour.
files "${@:-*.cpp}" | xargs -n 1 -P "$cores" "$tools/clang-tidy" -p build/lint --quiet \
  --extra-arg={--gcc-toolchain=/usr,--sysroot=/,-Wno-unknown-warning-option,-fno-caret-diagnostics} \
  --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=20000} || status=1
exit $status
