#!/usr/bin/env bash
# Builds and runs the exhaustive tier. Its arguments go to exactops_exhaustive: see --help.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_test_packages libmpfr-dev
configure build/release -DBUILD_TESTING=ON
build build/release exactops_exhaustive
build/release/exactops_exhaustive "$@"

# The whole tier also has the tensors of more than 2^31 elements, which take about 8 GB.
if [ $# = 0 ]; then
  build build/release exactops_tests
  build/release/exactops_tests --gtest_also_run_disabled_tests --gtest_filter='*Large*'
  build build/release exactops_verify_tests
  build/release/exactops_verify_tests --gtest_also_run_disabled_tests --gtest_filter='*DISABLED_*'
fi
