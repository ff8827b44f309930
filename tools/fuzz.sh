#!/usr/bin/env bash
# Fuzzes the file and text parsers under the sanitizers: tools/fuzz.sh [SECONDS]
# A finding is saved as build/fuzz/crash-*. To replay it, pass it to build/fuzz/exactops_fuzz.
source "$(dirname "$0")/common.sh"

# llvm-19 has the symbolizer, which puts names in a finding's stack.
install_test_packages clang-19 libclang-rt-19-dev llvm-19
out=build/fuzz

# The operators only move bytes for the parsers, so they need no SIMD target.
flags=(-O1 -gline-tables-only "-fsanitize=fuzzer-no-link,address,undefined" -fno-sanitize-recover=all
  -DHWY_DISABLED_TARGETS=HWY_SSSE3+HWY_SSE4+HWY_AVX2+HWY_AVX3)
configure "$out" -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="${flags[*]}" \
  -DEXACTOPS_{FUZZ,UNITY_BUILD,NPZ}=ON -DEXACTOPS_{OPENMP,COMMAND,BENCHMARK}=OFF
build "$out" exactops_fuzz

mkdir -p "$out/corpus"
seed() { { cat "tests/io/files/$1" && printf '@%s' "$2"; } >"$out/corpus/$1-$2"; }
seed float16.bin half:2x3
seed float16.bin close:1e-3,0
seed bfloat16_as_uint16.npy bf16
seed float16.bin mul.float16+float32.8x1+513.padded.hard0
seed fortran.npy int32:3,2
seed several.safetensors scalar
seed several.npz values
seed compressed.npz fortran

"$out/exactops_fuzz" -max_total_time="${1:-60}" -max_len=8192 -timeout=10 -malloc_limit_mb=64 \
  -dict=tests/fuzz/parsers.dict -artifact_prefix="$out/" -verbosity=0 -print_funcs=0 \
  -print_final_stats=1 "$out/corpus" tests/io/files tests/fuzz/seeds
