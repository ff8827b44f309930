#!/usr/bin/env bash
# Builds and runs the tests in one configuration, or in all of them (docs/testing.md).
# Usage: tools/matrix.sh [NAME]...
source "$(dirname "$0")/common.sh"

configurations=(aarch64 s390x riscv64 i686 windows musl no-avx2 gcc-release gcc-debug clang-release
  clang-debug libc++ newest sanitizers sanitizers-all ofast-parent no-openmp no-verify install)

# For a configuration that tests a platform, and not its optimiser.
unoptimised=-DEXACTOPS_FLAGS_OUTSIDE_OPERATORS=-O0
quickly=(-DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 "$unoptimised")

# The flags that leave Highway one target beside the portable one, which is SCALAR on every compiler.
only_target() {
  echo "-DHWY_BROKEN_EMU128=1 -DHWY_DISABLED_TARGETS=-1-HWY_SCALAR-HWY_$1"
}

# prepare [CMAKE_ARGUMENT...]: builds the current configuration's tests, or $targets, in $dir.
prepare() {
  configure "$dir" -DEXACTOPS_BENCHMARK=OFF -DEXACTOPS_COMMAND=OFF -DEXACTOPS_WARNINGS_AS_ERRORS=ON \
    -DEXACTOPS_MUTANTS=OFF "$@"
  # shellcheck disable=SC2086  # a list of words
  build "$dir" ${targets:-}
}

run_tests() {
  ctest --test-dir "$dir" --output-on-failure --no-tests=error --parallel "$cores" "$@"
}

native() {
  prepare "$@"
  run_tests
}

# cross SYSTEM PROCESSOR COMPILER [CMAKE_ARGUMENT...]: the tests will run through $emulator.
cross() {
  pinned_sources
  prepare "${quickly[@]}" "${from_source[@]}" -DCMAKE_SYSTEM_NAME="$1" -DCMAKE_SYSTEM_PROCESSOR="$2" \
    -DCMAKE_CXX_COMPILER="$3" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$(IFS=';' && echo "${emulator[*]}")" \
    -DCMAKE_FIND_ROOT_PATH=/nonexistent -DCMAKE_FIND_ROOT_PATH_MODE_{PACKAGE,INCLUDE,LIBRARY}=ONLY "${@:4}"
}

# for_qemu PROCESSOR [CMAKE_ARGUMENT...]
for_qemu() {
  install_packages "g++-$1-linux-gnu" qemu-user
  emulator=("qemu-$1" -L "/usr/$1-linux-gnu")
  # Emulating unoptimised tests would take longer than optimising them.
  cross Linux "$1" "$1-linux-gnu-g++" -DCMAKE_C_COMPILER="$1-linux-gnu-gcc" \
    -DEXACTOPS_FLAGS_OUTSIDE_OPERATORS=-O1 "${@:2}"
}

# on_cpu QEMU_CPU BACKEND [GTEST_FILTER]: also fails unless that backend ran.
on_cpu() {
  local tests
  tests=$(find "$dir" -type f -name exactops_tests)
  "${emulator[@]}" -cpu "$1" "$tests" --gtest_list_tests | grep "EyeAndGather/$2\b" >/dev/null ||
    { echo "No backend $2 on $1" >&2 && return 1; }
  "${emulator[@]}" -cpu "$1" "$tests" --gtest_brief=1 --gtest_filter="${3:-*}"
}

clang() {
  install_packages clang-19 libomp-19-dev
  native -DCMAKE_CXX_COMPILER=clang++-19 "$@"
}

# libstdcxx FLAGS [CMAKE_ARGUMENT...]. Clang 19 would warn of a deprecated call within libstdc++ 12's
# own std::stable_sort.
libstdcxx() {
  clang "${@:2}" -DCMAKE_CXX_FLAGS="-U__DEPRECATED $1"
}

# libcxx FLAGS [CMAKE_ARGUMENT...]. An installed GoogleTest is built for libstdc++.
libcxx() {
  install_packages libc++-19-dev libc++abi-19-dev googletest
  clang -DCMAKE_C_COMPILER=clang-19 -DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest \
    -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_BUILD_TYPE=None -DEXACTOPS_COMMAND=ON "${@:2}" \
    -DCMAKE_CXX_FLAGS="-stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE -O1 $1"
}

# Sets `newest` to the CMake arguments that take conda-forge's libraries, and takes its CMake.
use_newest() {
  newest_environment
  PATH="$PWD/build/conda/newest/bin:$PATH"
  newest=(-DCMAKE_PREFIX_PATH="$PWD/build/conda/newest" -DEXACTOPS_COMMAND=ON)
}

run_configuration() {
  dir="build/matrix-$1"
  local sanitize="-fsanitize=address,undefined -fno-sanitize-recover=all"
  case "$1" in
    aarch64 | aarch64-operators)
      local targets='' tests=.
      if [ "$1" = aarch64 ]; then
        # GCC fuses a multiply and an add only with this part of -O2.
        for_qemu aarch64 -DCMAKE_CXX_FLAGS="-O1 -fexpensive-optimizations"
      else
        # Under the parent of ofast-parent, so that CI needs one build for both.
        targets=exactops_tests tests='^(core|small_worker_stacks)$'
        source_dir=tests/install/parent for_qemu aarch64 -DCMAKE_BUILD_TYPE=Release \
          -DEXACTOPS_VERIFY=ON -DEXACTOPS_FLAGS_OUTSIDE_OPERATORS="-O1;-fno-lto"
      fi
      # The search for causes is plain integer code, and slow to emulate.
      GTEST_FILTER='-Experiments.*:Findings.*:Sweep.*Shrinks*:Sweep.Claims*:Sweep.NoRule*' \
        QEMU_CPU=neoverse-n1 run_tests -R "$tests"
      # The rest does not depend on the vector length, and emulated SVE is slow.
      local by_length='*Golden*sve*:Property.F4_Small*:Property.*ManyVectors:Streaming.*:Speculation.*:Rows.*:Property.Gather*:GuardPages.T5_At*:GuardPages.T5_In*:FloatState.F4_On*'
      # A plain Armv8.0 has no float16 arithmetic.
      on_cpu cortex-a53 neon '*Golden*:Api.*'
      on_cpu max,sve-max-vq=1 sve2_128 "$by_length"
      on_cpu max,sve-max-vq=2 sve_256 "$by_length"
      on_cpu max,sve-max-vq=4 sve "$by_length"
      ;;
    s390x | riscv64)
      for_qemu "$1"
      run_tests
      ;;
    i686)
      install_packages g++-i686-linux-gnu
      emulator=(/usr/i686-linux-gnu/lib/ld-linux.so.2 --library-path /usr/i686-linux-gnu/lib)
      cross Linux i686 i686-linux-gnu-g++ -DCMAKE_C_COMPILER=i686-linux-gnu-gcc \
        -DCMAKE_CXX_FLAGS="-O1 $(only_target SSSE3)"
      run_tests
      ;;
    windows)
      install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64
      export WINEPREFIX="$PWD/build/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
      WINEPATH="/usr/x86_64-w64-mingw32/lib;$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")"
      export WINEPATH
      emulator=(wine)
      cross Windows AMD64 x86_64-w64-mingw32-g++-posix -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix \
        -DCMAKE_FIND_ROOT_PATH=/usr/x86_64-w64-mingw32 -DEXACTOPS_COMMAND=ON -DEXACTOPS_NPZ=ON \
        -DCMAKE_CXX_FLAGS="-O1 $(only_target AVX2)"
      wineboot --init
      run_tests
      # The command's own tests need a POSIX system, so only its arguments' encoding is tried.
      local case="$dir/张量 ü"
      rm -rf "$case"
      wine "$dir/exactops.exe" gen inv --dtype float32 --shape 64 -o "$case"
      wine "$dir/exactops.exe" run inv "$case/input_0.npy" -o "$case/结果.npy"
      cmp "$case/golden.npy" "$case/结果.npy"
      wine "$dir/exactops.exe" check "$case" --actual 结果.npy --junit "$case/é.xml"
      grep -q "张量 ü" "$case/é.xml"
      ;;
    musl)
      # Zig's driver is Clang, with musl and libc++ built for the target. At -O0 it would sanitize.
      conda_environment zig zig
      local zig="$PWD/build/conda/zig/bin/zig" target="-target;x86_64-linux-musl;-mcpu=baseline"
      emulator=(env)
      cross Linux x86_64 "$zig;c++;$target" -DCMAKE_C_COMPILER="$zig;cc;$target" \
        -DEXACTOPS_OPENMP=OFF -DCMAKE_CXX_FLAGS="-O1 -g0 -fno-sanitize=undefined $(only_target AVX2)"
      run_tests
      ;;
    no-avx2)
      install_packages qemu-user
      dir=build/matrix-gcc-release
      prepare
      emulator=(qemu-x86_64)
      on_cpu Westmere ssse3
      on_cpu qemu64 portable '*Golden*:Api.*'
      ;;
    gcc-release) native ;;
    # Without the unity build, a missing #include shows.
    gcc-debug) native -DCMAKE_BUILD_TYPE=Debug -DEXACTOPS_UNITY_BUILD=OFF ;;
    clang-release) libstdcxx "" ;;
    clang-debug) libstdcxx "" -DCMAKE_BUILD_TYPE=Debug ;;
    libc++) libcxx "" ;;
    newest | highway-newest)
      use_newest
      # Apart from the others, whose folder a build with libc++ also searches for headers.
      conda_environment newest-tests gtest benchmark
      local tests="$PWD/build/conda/newest-tests"
      # They need the newer libstdc++ that comes with them.
      native "${quickly[@]}" "${newest[@]}" -DEXACTOPS_BENCHMARK=ON \
        -D{GTest,benchmark}_ROOT="$tests" -DCMAKE_EXE_LINKER_FLAGS="-L$tests/lib"
      ;;
    sanitizers)
      # One build, so that CI has time for libc++ and the newest libraries too. These checks would
      # make the vector loops several times as slow to compile, so only sanitizers-all has them
      # there. Line tables, and inlined checks in those loops, would each add a fifth.
      local checks=null,alignment,object-size,vptr scopes=sanitize-address-use-after-scope
      local calls=sanitize-address-outline-instrumentation
      install_packages libclang-rt-19-dev
      use_newest
      libcxx "$sanitize -fno-sanitize=$checks -fno-$scopes -f$calls $(only_target AVX2)" \
        "${newest[@]}" -DEXACTOPS_FLAGS_OUTSIDE_OPERATORS="-fsanitize=$checks;-f$scopes;-fno-$calls"
      ;;
    sanitizers-all)
      install_packages libclang-rt-19-dev
      libstdcxx "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS $sanitize" "${quickly[@]}"
      ;;
    ofast-parent)
      # Only the programs that compute are built, and only the operators are optimised as they are
      # linked, since that is slow.
      source_dir=tests/install/parent targets="exactops_tests exactops_verify_tests" \
        prepare -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS="$(only_target AVX2)" \
        -DEXACTOPS_FLAGS_OUTSIDE_OPERATORS=-fno-lto
      run_tests -R '^(core|verify)$'
      ;;
    no-openmp) native "${quickly[@]}" -DEXACTOPS_OPENMP=OFF ;;
    no-verify) native -DEXACTOPS_VERIFY=OFF ;;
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
  (run_configuration "$name")
  echo "==== $name passed in $SECONDS s"
done
