#!/usr/bin/env bash
# Builds and runs the exhaustive tier. Its arguments go to exactops_exhaustive: see --help.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_test_packages libmpfr-dev
configure build/release -DCMAKE_BUILD_TYPE=Release
build build/release exactops_exhaustive
build/release/exactops_exhaustive "$@"
