#!/usr/bin/env bash
# Opens the reports' pages in Chromium. It uses the Python module that tools/test.sh has built.
source "$(dirname "$0")/common.sh"
source tools/python_environment.sh

browser_environment
PYTHONPATH=build/release/python build/browser/bin/python -m pytest -q -p no:cacheprovider \
  tests/browser "$@"
