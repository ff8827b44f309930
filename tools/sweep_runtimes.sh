#!/usr/bin/env bash
# The table of inference runtimes and compilers in docs/frameworks.md. It is run by hand.
# Usage: tools/sweep_runtimes.sh [RUNTIME OPERATOR DTYPE]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_build_packages python3-dev python3-venv
python="$PWD/build/runtimes/bin/python"
[ -x "$python" ] || python3 -m venv build/runtimes
pip_install build/runtimes 'nanobind>=3.1,<4' ml_dtypes onnx onnxruntime openvino numba 'mlx[cpu]'
# OpenVINO runs without this package, which reports its use over the network.
"$python" -m pip uninstall --quiet --yes openvino-telemetry 2>/dev/null
configure build/runtimes-python -DBUILD_TESTING=OFF -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$python"
build build/runtimes-python exactops_python
ORT_DISABLE_TELEMETRY=1 PYTHONPATH=build/runtimes-python/python "$python" python/bench/runtimes.py "$@"
