#!/usr/bin/env bash
# Builds everything in build/release and runs the tests. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

install_test_packages
configure build/release -DBUILD_TESTING=ON "$@"
build build/release
ctest --test-dir build/release --output-on-failure --no-tests=error --parallel "$cores"
tools/test_python.sh build/release
