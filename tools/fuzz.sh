#!/usr/bin/env bash
# Fuzzes the file and text parsers under the sanitizers: tools/fuzz.sh [SECONDS]
# A finding is saved as build/fuzz/crash-*. To replay it, pass it to build/fuzz/parsers_fuzz.
source "$(dirname "$0")/common.sh"

# llvm-19 has the symbolizer, which puts names in a finding's stack.
install_build_packages clang-19 libclang-rt-19-dev llvm-19
out=build/fuzz
mkdir -p "$out/objects" "$out/corpus"

# The library only moves bytes for the parsers, so an ordinary build serves. EXACTOPS_LIBRARY may
# name a libexactops.a that is built already.
library=${EXACTOPS_LIBRARY:-$out/library/src/libexactops.a}
if [ -z "${EXACTOPS_LIBRARY:-}" ]; then
  configure "$out/library" -DBUILD_TESTING=OFF -DEXACTOPS_COMMAND=OFF -DEXACTOPS_VERIFY=OFF
  build "$out/library" exactops
fi

flags=(-std=c++20 -O1 -gline-tables-only "-fsanitize=fuzzer,address,undefined"
  -fno-sanitize-recover=all)
objects=()
for source in src/io/{chunks,formats,input_file,npy,parse,safetensors}.cpp src/verify/compare/tolerance.cpp \
  tests/fuzz/parsers_fuzz.cpp; do
  objects+=("$out/objects/$(basename "$source").o")
  clang++-19 "${flags[@]}" -Iinclude -Isrc -c "$source" -o "${objects[-1]}"
done
clang++-19 "${flags[@]}" "${objects[@]}" "$library" -lhwy -lfmt -l:libgomp.so.1 \
  -o "$out/parsers_fuzz"

seed() { { cat "tests/io/files/$1" && printf '@%s' "$2"; } >"$out/corpus/$1-$2"; }
seed float16.bin half:2x3
seed float16.bin close:1e-3,0
seed bfloat16_as_uint16.npy bf16
seed several.safetensors scalar

"$out/parsers_fuzz" -max_total_time="${1:-60}" -max_len=2048 -timeout=10 -malloc_limit_mb=64 \
  -dict=tests/fuzz/parsers.dict -artifact_prefix="$out/" -verbosity=0 -print_funcs=0 \
  -print_final_stats=1 "$out/corpus" tests/io/files
