"""The pytest plugin (docs/pytest.md).

pytest loads it in every run, so it lies outside the package exactops, and imports neither that nor
NumPy. The package looks for `current_run` at each sweep.
"""

from __future__ import annotations

import functools

import pytest

from .run import Run

current_run: Run | None = None

_OPTIONS = {
    "effort": ("EFFORT", "smoke, standard or deep, for each sweep that sets none"),
    "seed": ("N", "The seed of each sweep that sets none"),
    "report": ("DIR", "Write index.html, a page for each sweep, and the smallest failing cases"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("exactops")
    for name, (metavar, meaning) in _OPTIONS.items():
        group.addoption(f"--exactops-{name}", metavar=metavar, help=meaning)
        parser.addini(f"exactops_{name}", meaning)


def pytest_configure(config: pytest.Config) -> None:
    # A test may run pytest inside its own process.
    config.add_cleanup(functools.partial(_set_current_run, current_run))
    run = Run(config)
    config.pluginmanager.register(run)
    _set_current_run(run)


def _set_current_run(run: Run | None) -> None:
    global current_run
    current_run = run
