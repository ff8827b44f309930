#!/usr/bin/env bash
# Runs the benchmark suite beside its peers, and writes its tables and chart to build/bench.
# With --avx2, exactops, libtorch, Eigen and the limit all keep to that instruction set.
# Usage: tools/bench.sh [--avx2] [ROUNDS] [GOOGLE_BENCHMARK_OPTION...]
source "$(dirname "$0")/common.sh"

march=native
if [ "${1:-}" = --avx2 ]; then
  export EXACTOPS_BENCH_BACKEND=avx2 ATEN_CPU_CAPABILITY=avx2
  march=haswell
  shift
fi

install_test_packages python3
install_packages libeigen3-dev || echo "Going on without Eigen." >&2
install_packages libxnnpack-dev libpthreadpool-dev || echo "Going on without XNNPACK." >&2
libtorch="$PWD/build/conda/libtorch"
if ! conda_environment libtorch 'libtorch=*=cpu_*'; then
  echo "Going on without libtorch." >&2
  libtorch=""
fi

configure build/bench -DEXACTOPS_BENCH_PEERS=ON -DEXACTOPS_LIBTORCH="$libtorch" \
  -DEXACTOPS_BENCH_MARCH=$march
build build/bench exactops_bench

echo "Measuring, which takes about a minute a round. Leave the machine idle." >&2
build/bench/exactops_bench --suite="${1:-9}" "${@:2}" --benchmark_out=build/bench/suite.json \
  >build/bench/suite.log
build/bench/exactops_bench --benchmark_out=build/bench/paths.json >build/bench/paths.log
python3 -m bench.report build/bench | tee build/bench/report.md
echo "The chart is build/bench/speed.svg, and every case is in build/bench/cases.md." >&2
