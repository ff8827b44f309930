#!/usr/bin/env bash
# Builds a wheel from the sdist, installs it, and tests it alone, then beside PyTorch, Triton, JAX
# and OpenCL.
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_build_packages
frameworks_environment
python="$PWD/build/conda/frameworks/bin/python"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

"$python" -m build --quiet --sdist --outdir "$work"
tar -xf "$work"/exactops-*.tar.gz -C "$work"
unpacked="$(echo "$work"/exactops-*/)"
# With the compiler's name, relative paths and flags of CI's first build, ccache has the objects.
CXX="${CXX:-c++}" CCACHE_BASEDIR="$unpacked" "$python" -m pip wheel --quiet --no-deps -w "$work" \
  -C build-dir=build/release -C cmake.define.EXACTOPS_WARNINGS_AS_ERRORS=ON "$unpacked"
rm -rf "$unpacked"

echo "The wheel in a fresh environment"
"$python" -m venv --without-pip "$work/venv"
"$python" -m pip --python "$work/venv/bin/python" install --quiet --no-compile "$work"/exactops-*.whl
(cd "$work" && venv/bin/exactops selftest &&
  venv/bin/python -c 'import exactops; raise SystemExit(not exactops.selftest())')
package="$(echo "$work"/venv/lib/python*/site-packages/exactops)"
if ldd "$package"/_core*.so "$package/exactops" | grep -E 'lib(hwy|fmt|zip)|not found'; then
  echo "The wheel needs a library that it does not bring." >&2
  exit 1
fi

echo "The wheel beside the frameworks"
"$python" -m pip install --quiet --no-deps --force-reinstall "$work"/exactops-*.whl
"$python" -m nanobind.stubgen --quiet --module exactops._core --output-file "$work/_core.pyi"
diff -u "$package/_core.pyi" "$work/_core.pyi"
"$python" -m mypy --cache-dir build/mypy python/tests/typed_usage.py
"$python" -m pytest -q -p no:cacheprovider --numprocesses 2 python/tests \
  tests/compatibility/module_test.py examples/{cann,opencl,triton}
