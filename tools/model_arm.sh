#!/usr/bin/env bash
# Prints the modelled cycles of the NEON loops beside those of bare loops. It needs no Arm machine.
source "$(dirname "$0")/common.sh"

install_build_packages g++-aarch64-linux-gnu qemu-user llvm-19 python3
pinned_sources
dir=build/model-arm
configure $dir "${from_source[@]}" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
  -DBUILD_TESTING=OFF -DEXACTOPS_VERIFY=OFF -DEXACTOPS_OPENMP=OFF -DEXACTOPS_INSTALL=OFF \
  -DCMAKE_CXX_FLAGS=-DHWY_DISABLED_TARGETS=-1-HWY_SCALAR-HWY_NEON
build $dir exactops hwy >&2
aarch64-linux-gnu-g++ -std=c++20 -O3 -march=armv8.2-a+fp16 -ffp-contract=off -static -Iinclude \
  bench/arm/calls.cpp $dir/src/libexactops.a $dir/_deps/hwy-build/libhwy.a -o $dir/calls
python3 bench/arm/model.py $dir/calls
