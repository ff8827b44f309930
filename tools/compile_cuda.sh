#!/usr/bin/env bash
# Compiles examples/cuda, if nvcc is installed. It needs no GPU, and runs nothing.
# Without nvcc its status is 77, which by convention means skipped.
source "$(dirname "$0")/common.sh"

if ! command -v nvcc >/dev/null; then
  echo "nvcc is not installed, so examples/cuda was not compiled."
  exit 77
fi
install_packages libgtest-dev
mkdir -p build/cuda
flags=(-std=c++20 -Iinclude --Werror all-warnings)
nvcc "${flags[@]}" -c examples/cuda/atan_grad_test.cu -o build/cuda/atan_grad_test.o
nvcc "${flags[@]}" --expt-relaxed-constexpr --ptx examples/cuda/definitions.cu -o build/cuda/definitions.ptx

# Under that flag, nvcc may silently compile a call that it cannot make into a trap, or into nothing.
awk '/\.entry/ { if (kernel) empty = 1; kernel = 1 } /st\.global/ { kernel = 0 } /trap;/ { empty = 1 }
     END { exit empty || kernel }' build/cuda/definitions.ptx || {
  echo "A kernel of examples/cuda/definitions.cu traps, or stores no result." >&2
  exit 1
}
