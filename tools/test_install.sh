#!/usr/bin/env bash
# Builds and runs a small program outside the checkout, in each way that users take the library.
# Usage: tools/test_install.sh [static|shared|subproject|fallback]...
source "$(dirname "$0")/common.sh"

install_test_packages pkg-config git binutils
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/install/consumer "$scratch/consumer"

# consume NAME [CMAKE_ARGUMENT...]
consume() {
  source_dir="$scratch/${project:-consumer}" configure "$scratch/$1" "${@:2}"
  build "$scratch/$1"
  ctest --test-dir "$scratch/$1" --output-on-failure --no-tests=error
}

without() {
  printf -- '-DCMAKE_DISABLE_FIND_PACKAGE_%s=ON\n' "$@"
}

# try_archive NAME [CMAKE_ARGUMENT...]: builds, packs, unpacks to $scratch/NAME-prefix, and uses that.
try_archive() {
  local prefix="$scratch/$1-prefix"
  # shellcheck disable=SC2046
  configure "build/install-$1" -DBUILD_TESTING=OFF -DEXACTOPS_WARNINGS_AS_ERRORS=ON \
    --no-warn-unused-cli $(without GTest benchmark) "${@:2}"
  build "build/install-$1"
  cpack --config "build/install-$1/CPackConfig.cmake" -B "$scratch/$1-archive"
  mkdir "$prefix"
  tar -xf "$scratch/$1-archive"/exactops-*.tar.gz -C "$prefix" --strip-components=1
  "$prefix/bin/exactops" selftest | tail -n 1
  consume "$1" -DCMAKE_PREFIX_PATH="$prefix"

  local libraries
  libraries=$(dirname "$(dirname "$(find "$prefix" -name exactops.pc)")")
  for part in exactops verify; do
    # shellcheck disable=SC2046
    c++ -std=c++20 "$scratch/consumer/uses_$part.cpp" -o "$scratch/by-pkg-config" \
      $(PKG_CONFIG_PATH="$libraries/pkgconfig" pkg-config --cflags --libs exactops)
    (cd "$scratch" && LD_LIBRARY_PATH="$libraries" ./by-pkg-config)
  done
}

try_static() {
  try_archive static
  # The headers alone, on a machine without the library's dependencies.
  # shellcheck disable=SC2046
  consume semantics -DCMAKE_PREFIX_PATH="$scratch/static-prefix" -DPARTS=semantics \
    --no-warn-unused-cli $(without hwy fmt OpenMP)
  cp -r examples/gtest "$scratch/example"
  project=example consume example-build -DCMAKE_PREFIX_PATH="$scratch/static-prefix"
  # An active conda environment offers other versions of our dependencies.
  newest_environment
  PATH="$PWD/build/conda/newest/bin:$PATH" consume beside-conda \
    -DCMAKE_PREFIX_PATH="$scratch/static-prefix" -DOWN_FMT=ON
}

try_shared() {
  try_archive shared -DBUILD_SHARED_LIBS=ON
  local library
  for library in $(find "$scratch/shared-prefix" -name 'libexactops*.so'); do
    readelf --dynamic "$library" | grep 'SONAME.*\.so\.[0-9]'
    # Each exported function's name must be declared in a public header.
    nm --dynamic --defined-only --demangle "$library" | cut -d' ' -f3- | sed 's/[(<[].*//' | sort -u |
      while read -r symbol; do
        if [[ $symbol != *exactops::* || $symbol == *detail* ]] || ! grep -rqwF -- "${symbol##*::}" include; then
          echo "$library exports $symbol, which is not public" >&2
          exit 1
        fi
      done
  done
}

try_subproject() {
  # A repository of the working tree, so that uncommitted changes are tried too.
  git init -q -b main "$scratch/repository"
  git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/repository"
  git -C "$scratch/repository" add .
  git -C "$scratch/repository" -c user.name=test -c user.email=test@example.invalid commit -qm Test
  # shellcheck disable=SC2046
  consume subproject -DEXACTOPS_URL="file://$scratch/repository" -DPARTS="semantics;exactops" \
    -DCMAKE_CXX_FLAGS=-DHWY_DISABLED_TARGETS=HWY_SSSE3+HWY_SSE4+HWY_AVX3 \
    --no-warn-unused-cli $(without GTest benchmark CLI11 nlohmann_json pugixml)
}

try_fallback() {
  pinned_sources
  try_archive fallback "${from_source[@]}" -DEXACTOPS_NPZ=ON
  # What was fetched is installed along with the library.
  test -n "$(find "$scratch/fallback-prefix" -name libhwy.a)"
}

[ $# -gt 0 ] || set -- static shared subproject fallback
for way in "$@"; do
  echo "== install: $way"
  "try_$way"
done
