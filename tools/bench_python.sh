#!/usr/bin/env bash
# The tables of docs/performance.md, docs/frameworks.md and docs/rounding.md.
# Usage: tools/bench_python.sh [calls] [peers] [differences] [departures] [own_references] [rounding] [signatures]
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

install_build_packages
frameworks_environment
python="$PWD/build/conda/frameworks/bin/python"
configure build/bench-python -DBUILD_TESTING=OFF -DEXACTOPS_PYTHON=ON -DPython_EXECUTABLE="$python"
build build/bench-python exactops_python exactops_from_cpp
export PYTHONPATH=build/bench-python/python
# torch.compile emits scalar code unless a probe that calls SLEEF loads. conda-forge's libtorch does
# not hold SLEEF, and the probe does not link it.
export LD_PRELOAD="$PWD/build/conda/frameworks/lib/libsleef.so"

parts=(calls peers differences departures own_references signatures rounding)
[ $# -gt 0 ] || set -- "${parts[@]}"
for part in "$@"; do
  case "$part" in
    calls) "$python" python/bench/calls.py "$PYTHONPATH/libexactops_from_cpp.so" ;;
    peers)
      # XLA sizes its pool of threads by the processors that it may use.
      taskset --cpu-list 0 "$python" python/bench/peers.py
      "$python" python/bench/peers.py
      ;;
    differences | departures | own_references | signatures) "$python" "python/bench/$part.py" ;;
    rounding) "$python" python/bench/rounding/table.py ;;
    *) echo "Unknown part '$part'; accepted are ${parts[*]}." >&2 && exit 2 ;;
  esac
done
