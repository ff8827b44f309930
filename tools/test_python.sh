#!/usr/bin/env bash
# Adds the Python module to a configured build directory, and runs the tests that need only NumPy.
# Usage: tools/test_python.sh [DIR [PYTEST_ARGUMENT...]]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

directory="${1:-build/release}"
python_environment
configure "$directory" -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
build "$directory" exactops_python exactops_command
PYTHONPATH="$directory/python" build/venv/bin/python -m pytest -q -p no:cacheprovider python/tests \
  --numprocesses "$cores" --ignore python/tests/frameworks "${@:2}"
