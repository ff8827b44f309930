#!/usr/bin/env bash
# The tables of docs/python.md and docs/frameworks.md.
# Usage: tools/bench_python.sh [calls] [peers] [departures]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_build_packages
frameworks_environment
python="$PWD/build/conda/frameworks/bin/python"
configure build/bench-python -DBUILD_TESTING=OFF -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$python"
build build/bench-python exactops_python exactops_from_cpp
export PYTHONPATH=build/bench-python/python

[ $# -gt 0 ] || set -- calls peers departures
for part in "$@"; do
  case "$part" in
    calls) "$python" python/bench/calls.py "$PYTHONPATH/libexactops_from_cpp.so" ;;
    peers)
      # Without this, conda-forge's torch.compile fails its probe for vectors and emits scalar code.
      export LD_PRELOAD="$PWD/build/conda/frameworks/lib/libsleef.so"
      # XLA sizes its pool of threads by the processors that it may use.
      taskset --cpu-list 0 "$python" python/bench/peers.py
      "$python" python/bench/peers.py
      ;;
    departures) "$python" python/bench/departures.py ;;
    *) echo "Unknown part '$part'; accepted are calls, peers and departures." >&2 && exit 2 ;;
  esac
done
