# Sourced by the other scripts: packages, and CMake with the project's usual settings.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cores=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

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
    apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build libhwy-dev libfmt-dev libcli11-dev nlohmann-json3-dev \
    libpugixml-dev libzip-dev "$@"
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

newest_environment() {
  conda_environment newest libhwy fmt nlohmann_json cli11 pugixml libzip dlpack cmake
}

# Sets `from_source` to the CMake arguments that build every dependency from its pinned release.
# Debian's source packages stand in for the downloads.
pinned_sources() {
  install_packages googletest xz-utils
  local sources="$PWD/build/sources" entry
  local packages=(HWY=highway FMT=fmtlib CLI11=cli11 NLOHMANN_JSON=nlohmann-json3 LIBZIP=libzip
    PUGIXML=pugixml)
  if [ "$(cat "$sources/.packages" 2>/dev/null)" != "${packages[*]}" ]; then
    rm -rf "$sources"
    mkdir -p "$sources/lists/partial" "$sources/parts"
    cat /etc/apt/sources.list /etc/apt/sources.list.d/*.list 2>/dev/null | sed 's/^deb /deb-src /' |
      grep '^deb-src .*/debian' >"$sources/parts/all.list" || true
    cat /etc/apt/sources.list.d/debian.sources 2>/dev/null | sed 's/^Types: deb$/Types: deb-src/' \
      >"$sources/parts/all.sources" || true
    local apt=(apt-get -qq -o Dir::State::Lists="$sources/lists" -o Dir::Cache="$sources"
      -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$sources/parts")
    (cd "$sources" && "${apt[@]}" update && "${apt[@]}" source --download-only "${packages[@]#*=}")
    for entry in "${packages[@]#*=}"; do
      mkdir -p "$sources/$entry"
      tar -xf "$sources/$entry"_*.orig.tar.?z -C "$sources/$entry" --strip-components=1
    done
    echo "${packages[*]}" >"$sources/.packages"
  fi
  from_source=(--no-warn-unused-cli -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest)
  for entry in "${packages[@]}"; do
    from_source+=("-DFETCHCONTENT_SOURCE_DIR_${entry%=*}=$sources/${entry#*=}")
  done
}

# configure DIR [CMAKE_ARGUMENT...]
configure() {
  cmake -S "${source_dir:-.}" -B "$1" -G Ninja --log-level=WARNING "${@:2}"
}

# build DIR [TARGET...]
build() {
  cmake --build "$1" --parallel "$cores" ${2:+--target "${@:2}"}
}
