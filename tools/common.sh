# Sourced by the other scripts: packages, and CMake with the project's usual settings.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing. Elsewhere it names them and goes on.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: $*" >&2
    echo "CMake fetches any C++ library that it does not find." >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build libhwy-dev libfmt-dev libcli11-dev nlohmann-json3-dev \
    libzip-dev "$@"
}

install_test_packages() {
  install_build_packages libgtest-dev libbenchmark-dev libdlpack-dev "$@"
}

# conda_environment NAME PACKAGE...: installs them from conda-forge into build/conda/NAME.
conda_environment() {
  local prefix="$PWD/build/conda/$1"
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not installed, and is needed for these conda-forge packages: $*" >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/.packages"
}

# configure DIR [CMAKE_ARGUMENT...]
configure() {
  cmake -S "${source_dir:-.}" -B "$1" -G Ninja --log-level=WARNING "${@:2}"
}

# build DIR [TARGET...]
build() {
  cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" ${2:+--target "${@:2}"}
}
