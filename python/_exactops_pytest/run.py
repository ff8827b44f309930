"""One run of pytest: its settings, and the sweeps that its tests make."""

from __future__ import annotations

import dataclasses
import shlex
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from .record import Record, merged
from .report_directory import ReportDirectory

if TYPE_CHECKING:
    from exactops import SweepReport


def _defaults_of(config: pytest.Config) -> dict[str, object]:
    effort, seed = (
        config.getoption(name) or config.getini(name)
        for name in ("exactops_effort", "exactops_seed")
    )
    defaults: dict[str, object] = {}
    if effort:
        if effort not in ("smoke", "standard", "deep"):
            raise pytest.UsageError(
                f"--exactops-effort is {effort!r}; it must be smoke, standard or deep"
            )
        defaults["effort"] = effort
    if seed:
        if not seed.isdecimal() or int(seed) >= 2**64:
            raise pytest.UsageError(
                f"--exactops-seed is {seed!r}; it must be an integer from 0 to 2^64 - 1"
            )
        defaults["seed"] = int(seed)
    return defaults


def _directory_of(config: pytest.Config) -> ReportDirectory | None:
    if path := config.getoption("exactops_report"):
        return ReportDirectory(config.invocation_params.dir / Path(path).expanduser())
    if path := config.getini("exactops_report"):
        return ReportDirectory(config.rootpath / Path(path).expanduser())
    return None


class Run:
    def __init__(self, config: pytest.Config) -> None:
        # The keywords for each sweep that does not give its own.
        self.defaults = _defaults_of(config)
        self._config = config
        self._directory = _directory_of(config)
        # The running test, the number of its sweeps, and those that no report has taken yet.
        self._test = ""
        self._sweeps = 0
        self._pending: list[Record] = []
        # Of the sweeps of one case, only a test function's first pass and first failure get files.
        self._has_files: set[tuple[str, str, bool]] = set()
        # Under pytest-xdist these gather in the controlling process.
        self._records: list[Record] = []

    def add(
        self,
        operator: str,
        report: SweepReport,
        is_one_case: bool,
        save_case: Callable[[Path], list[str]],
    ) -> None:
        """`save_case` writes the smallest failure, and gives the flags that `check` needs for it."""
        if not self._test:
            return
        record = Record.of(self._test, operator, report, is_one_case)
        self._sweeps += 1
        self._pending.append(record)
        key = (record.test, operator, record.passed)
        if self._directory and not (is_one_case and key in self._has_files):
            self._has_files.add(key)
            self._directory.add(f"{self._test}-{self._sweeps}", record, report, save_case)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._test, self._sweeps = nodeid, 0

    def pytest_runtest_logfinish(self) -> None:
        self._test = ""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not self._pending:
            return
        if report.failed:
            flags = [f"--exactops-{name}={value}" for name, value in self.defaults.items()]
            test = str(self._config.cwd_relative_nodeid(report.nodeid))
            for record in self._pending:
                record.rerun = shlex.join(["pytest", test, *flags])
        report.exactops = list(map(dataclasses.asdict, self._pending))
        self._pending.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._records += (Record(**fields) for fields in getattr(report, "exactops", ()))

    def pytest_sessionfinish(self) -> None:
        # The index is written even without sweeps, or an earlier run's would pass for this one's.
        is_worker = hasattr(self._config, "workerinput")
        if self._directory and not is_worker and not self._config.getoption("collectonly"):
            self._directory.write_index(merged(self._records))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._records:
            terminalreporter.section("exactops")
        for record in merged(self._records):
            terminalreporter.write(record.verdict, green=record.passed, red=not record.passed)
            terminalreporter.line(f"  {record.test}  {record.operator}, {record.figures()}")
            for label, text in record.remarks():
                terminalreporter.line(f"        {label:<6}{text}")
        if self._directory and self._records:
            terminalreporter.line(f"report  {self._directory.outcome}")
