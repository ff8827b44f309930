#!/usr/bin/env bash
# Builds the wheels as they are published, and tests them from the oldest Python, NumPy and
# ml_dtypes to the newest, and beside PyTorch, Triton, JAX and OpenCL.
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

frameworks_environment
oldest_python_environment
newest_python_environment
frameworks="$PWD/build/conda/frameworks/bin/python"
oldest="$PWD/build/conda/oldest-python/bin/python"
newest="$PWD/build/conda/newest-python/bin/python"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

CMAKE_ARGS=-DEXACTOPS_WARNINGS_AS_ERRORS=ON tools/wheel.sh "$oldest" "$frameworks"
build/packaging/bin/abi3audit --strict build/dist/*-abi3-*.whl

# install_wheel PYTHON WHEEL [REQUIREMENT...]
install_wheel() {
  local pip=(build/packaging/bin/python -m pip --python "$1" --quiet)
  "${pip[@]}" uninstall --yes exactops
  "${pip[@]}" install --no-compile "${@:2}"
}

# The plugin would list each of the thousands of sweeps that our own tests make. Its tests load it.
export PYTEST_ADDOPTS="-p no:exactops"

# run_tests PYTHON FILE...: the tests on which the versions of Python and NumPy have a bearing.
# tools/test.sh runs the rest, which take most of the time.
run_tests() {
  "$1" -m pytest -q -p no:cacheprovider examples/cann \
    python/tests/test_{checks,dlpack,files,numpy_tensors,operators,package,signatures}.py \
    "${@:2}"
}

echo "The oldest Python, NumPy and ml_dtypes"
install_wheel "$oldest" build/dist/*-cp310-*.whl numpy==1.23.0 ml_dtypes==0.4.0
run_tests "$oldest" python/tests/test_{fp8,old_ml_dtypes,plugin}.py

echo "The newest of each, with the stable ABI"
install_wheel "$newest" build/dist/*-abi3-*.whl
# Python changes how it forks and exits.
run_tests "$newest" python/tests/test_{isolation,process}.py

echo "The same wheel in a fresh environment, with the NumPy that CANN's test kit allows"
"$frameworks" -m venv --without-pip "$work/venv"
install_wheel "$work/venv/bin/python" build/dist/*-abi3-*.whl 'numpy<2' pytest
"$work/venv/bin/python" -m pytest -q -p no:cacheprovider examples/cann
"$work/venv/bin/exactops" selftest
"$work/venv/bin/exactops" show tests/io/files/compressed.npz

echo "The same wheel beside the frameworks"
install_wheel "$frameworks" build/dist/*-abi3-*.whl
"$frameworks" -m nanobind.stubgen --quiet --module exactops._core --output-file "$work/_core.pyi"
diff -u python/exactops/_core.pyi "$work/_core.pyi"
"$frameworks" -m mypy --cache-dir build/mypy python/tests/typed_usage.py
"$frameworks" -m pytest -q -p no:cacheprovider --numprocesses 2 python/tests/frameworks \
  examples/{fused,opencl,triton}
