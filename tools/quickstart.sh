#!/usr/bin/env bash
# Builds the command, then runs each of the five operators on small files and shows the results.
source "$(dirname "$0")/common.sh"

install_build_packages
# A first run needs none of the tests' packages. tools/test.sh goes on in the same folder.
[ -f build/release/CMakeCache.txt ] || configure build/release -DBUILD_TESTING=OFF
build build/release exactops_command

PATH="$PWD/build/release:$PATH"
mkdir -p build/quickstart
cd build/quickstart

show_and_run() {
  printf '\n$ exactops %s\n' "$*"
  exactops "$@"
}

# demonstrate OPERATOR GEN_FLAGS [RUN_FLAGS]
demonstrate() {
  printf '\n==== %s\n' "$1"
  # shellcheck disable=SC2086  # the flags are lists of words
  show_and_run gen "$1" $2 ${3:-} --data ordinary -o "$1"
  for input in "$1"/input_*.npy; do show_and_run show "$input"; done
  # shellcheck disable=SC2086
  show_and_run run "$1" "$1"/input_*.npy ${3:-} -o "$1/result.npy"
  show_and_run show "$1/result.npy"
}

show_and_run info
demonstrate mul "--dtype bfloat16 --shape 2,3 --shape 3"
demonstrate inv "--dtype float32 --shape 4"
demonstrate atan-grad "--dtype float16 --shape 4"
demonstrate interleaved-mrope "--dtype int8 --shape 3,1,8" "--sections 4,2,2"
printf '\n==== eye\n'
show_and_run run eye --dtype int32 --shape 3,4 --offset 1 -o eye.npy
show_and_run show eye.npy
printf '\nThe command is build/release/exactops, and the files are in build/quickstart.\n'
