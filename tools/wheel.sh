#!/usr/bin/env bash
# Writes the sdist, and from it a manylinux wheel for each interpreter, to build/dist. A wheel of
# Python 3.12 or later has the stable ABI, and serves all of those versions.
# Usage: tools/wheel.sh [PYTHON...]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_build_packages zlib1g-dev
pinned_sources
packaging_environment
tools="$PWD/build/packaging/bin"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
rm -rf build/dist

"$tools/python" -m build --quiet --sdist --outdir build/dist
mkdir "$work/source"
tar -xf build/dist/*.tar.gz -C "$work/source" --strip-components=1

# The system's libzip would bring OpenSSL and bzip2 along, and the pinned one is built without them.
# Its use of arc4random would be all that needs glibc 2.36.
# With the compiler's name and the relative paths of tools/test.sh, ccache has most of the objects.
for python in "${@:-python3}"; do
  CXX="${CXX:-c++}" CCACHE_BASEDIR="$work/source" \
    "$tools/python" -m pip --python "$(command -v "$python")" wheel --quiet --no-deps -w "$work" \
    -C build-dir=build/release -C cmake.define.EXACTOPS_NPZ=ON -C cmake.define.HAVE_ARC4RANDOM=OFF \
    -C cmake.define.FETCHCONTENT_SOURCE_DIR_LIBZIP="$PWD/build/sources/libzip" "$work/source"
done
PATH="$tools:$PATH" auditwheel repair --wheel-dir build/dist "$work"/*.whl

for wheel in build/dist/*.whl; do
  for library in $("$tools/python" -m zipfile -l "$wheel" | grep -oP '^exactops\.libs/\K\w+'); do
    [ -f "python/licenses/$library.txt" ] && continue
    echo "$wheel holds $library, whose licence is not in python/licenses." >&2
    exit 1
  done
done
"$tools/twine" check --strict build/dist/*
