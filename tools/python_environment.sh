# Sourced after common.sh: the environments that the Python module is built and tested in.
# shellcheck shell=bash

# Packages are installed without bytecode, since most of it is never needed. The rest must be
# cached, or each interpreter that a test starts would compile its imports again.
unset PYTHONDONTWRITEBYTECODE

# pip_install PREFIX REQUIREMENT...: does nothing if the last call for PREFIX had the same ones.
pip_install() {
  local prefix="$1"
  shift
  [ "$(cat "$prefix/.requirements" 2>/dev/null)" != "$*" ] || return 0
  "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
  echo "$*" >"$prefix/.requirements"
}

# build/venv: what builds the module, and no framework but NumPy.
python_environment() {
  install_packages python3-dev python3-venv
  [ -x build/venv/bin/python ] || python3 -m venv build/venv
  pip_install build/venv 'nanobind>=3.1,<4' 'numpy>=2' 'ml_dtypes>=0.6' pytest pytest-xdist
}

# build/conda/frameworks: PyTorch, Triton, JAX and OpenCL.
frameworks_environment() {
  install_packages pocl-opencl-icd
  conda_environment frameworks python=3.12 pip numpy pytorch-cpu=2.13 triton=3.6.0
  pip_install build/conda/frameworks 'nanobind>=3.1,<4' ml_dtypes jax pyopencl mypy pytest \
    pytest-xdist
}

# build/conda/oldest-python and newest-python. Each gets its NumPy along with the wheel.
oldest_python_environment() {
  conda_environment oldest-python python=3.10 pip
  pip_install build/conda/oldest-python pytest pytest-xdist
}

newest_python_environment() {
  conda_environment newest-python 'python>=3.14' python-gil pip
  pip_install build/conda/newest-python pytest pytest-xdist
}

# build/browser: Playwright, which drives the system's Chromium and downloads no browser.
browser_environment() {
  install_packages python3-venv chromium fonts-dejavu-core
  [ -x build/browser/bin/python ] || python3 -m venv build/browser
  pip_install build/browser 'numpy>=2' 'ml_dtypes>=0.6' pytest playwright pillow
}

# build/packaging: what makes the wheels, and checks them.
packaging_environment() {
  install_packages python3-dev python3-venv
  [ -x build/packaging/bin/python ] || python3 -m venv build/packaging
  pip_install build/packaging 'pip>=23.1' build auditwheel patchelf twine abi3audit
}

# build/conda/lint. From version 22, clang-tidy skips system headers, and takes a third of the time.
lint_environment() {
  conda_environment lint python=3.12 pip clang-tools=22 clang=22 ruff=0.16
  pip_install build/conda/lint mypy numpy 'ml_dtypes>=0.6' safetensors pytest
}
