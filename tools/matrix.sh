#!/usr/bin/env bash
# Builds and runs the tests in one configuration, or in all of them (docs/testing.md).
# Usage: tools/matrix.sh [NAME]...
source "$(dirname "$0")/common.sh"

configurations=(aarch64 s390x no-avx2 gcc-release gcc-debug clang-release clang-debug ofast-parent
  highway-newest no-openmp sanitizers install)

# prepare [CMAKE_ARGUMENT...]: builds the tests of the current configuration in $dir.
prepare() {
  configure "$dir" -DEXACTOPS_BENCHMARK=OFF -DEXACTOPS_COMMAND=OFF -DEXACTOPS_WARNINGS_AS_ERRORS=ON "$@"
  build "$dir"
}

run_tests() {
  ctest --test-dir "$dir" --output-on-failure --no-tests=error --parallel 2
}

native() {
  prepare "$@"
  run_tests
}

# cross GNU_NAME DEBIAN_NAME. A multiarch install does not resolve for every architecture, so the
# libraries are unpacked into a folder of our own.
cross() {
  install_packages "g++-$1-linux-gnu" qemu-user
  local root="$PWD/build/sysroot-$1"
  if [ ! -d "$root/usr" ]; then
    mkdir -p "$root/apt/lists/partial" "$root/debs"
    local apt=(apt-get -qq -o APT::Architecture="$2" -o APT::Architectures="$2" -o Dir::State="$root/apt"
      -o Dir::State::status=/dev/null -o Dir::Cache="$root/apt")
    "${apt[@]}" update
    (cd "$root/debs" && "${apt[@]}" download libhwy-dev libhwy1 libfmt-dev libfmt9 libgtest-dev libgmock-dev nlohmann-json3-dev)
    for deb in "$root"/debs/*.deb; do dpkg-deb --extract "$deb" "$root"; done
  fi
  emulator=("qemu-$1" -L "/usr/$1-linux-gnu")
  prepare -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$1" -DCMAKE_CXX_COMPILER="$1-linux-gnu-g++" \
    -DCMAKE_FIND_ROOT_PATH="$root" -DCMAKE_FIND_ROOT_PATH_MODE_{PACKAGE,INCLUDE,LIBRARY}=ONLY \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$(IFS=';' && echo "${emulator[*]}")"
}

# on_cpu QEMU_CPU BACKEND [GTEST_FILTER]: also fails unless that backend ran.
on_cpu() {
  "${emulator[@]}" -cpu "$1" "$dir/exactops_tests" --gtest_list_tests | grep "EyeAndGather/$2\b" >/dev/null ||
    { echo "No backend $2 on $1" >&2 && return 1; }
  "${emulator[@]}" -cpu "$1" "$dir/exactops_tests" --gtest_brief=1 --gtest_filter="${3:-*}"
}

clang() {
  install_packages clang-19 libomp-19-dev
  native -DCMAKE_CXX_COMPILER=clang++-19 "$@"
}

run_configuration() {
  dir="build/matrix-$1"
  case "$1" in
    aarch64)
      cross aarch64 arm64
      QEMU_CPU=neoverse-n1 run_tests
      # The rest does not depend on the vector length, and emulated SVE is slow.
      local by_length='*Golden*sve*:Property.F4_Small*:Property.*ManyVectors:Streaming.*:Drafts.*:Rows.*:Property.Gather*:GuardPages.T5_At*:GuardPages.T5_In*:FloatState.F4_On*'
      on_cpu max,sve-max-vq=1 sve2_128 "$by_length"
      on_cpu max,sve-max-vq=2 sve_256 "$by_length"
      on_cpu max,sve-max-vq=4 sve2 "$by_length"
      ;;
    s390x)
      cross s390x s390x
      run_tests
      ;;
    no-avx2)
      install_packages qemu-user
      dir=build/matrix-gcc-release
      prepare
      emulator=(qemu-x86_64)
      on_cpu Westmere sse4
      on_cpu qemu64 portable '*Golden*:Api.*'
      ;;
    gcc-release) native ;;
    gcc-debug) native -DCMAKE_BUILD_TYPE=Debug ;;
    clang-release) clang ;;
    clang-debug) clang -DCMAKE_BUILD_TYPE=Debug ;;
    ofast-parent) source_dir=tests/install/parent native -DCMAKE_BUILD_TYPE=Release ;;
    highway-newest)
      conda_environment newest libhwy dlpack
      local prefix="$PWD/build/conda/newest"
      native -Dhwy_DIR="$prefix/lib/cmake/hwy" -DDLPACK_INCLUDE_DIR="$prefix/include"
      ;;
    no-openmp) native -DEXACTOPS_OPENMP=OFF ;;
    sanitizers)
      install_packages libclang-rt-19-dev
      # Each target takes minutes and gigabytes to instrument. sse4 and avx2 stand for these two.
      local skipped=-DHWY_DISABLED_TARGETS=HWY_SSSE3+HWY_AVX3
      clang -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$skipped -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"
      ;;
    install) tools/test_install.sh ;;
    *)
      echo "Unknown configuration '$1'; accepted are ${configurations[*]}" >&2
      exit 2
      ;;
  esac
}

install_test_packages
[ $# -gt 0 ] || set -- "${configurations[@]}"
for name in "$@"; do
  echo "==== $name"
  SECONDS=0
  run_configuration "$name"
  echo "==== $name passed in $SECONDS s"
done
