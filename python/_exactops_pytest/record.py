"""What the summary and the index say of a sweep."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactops import SweepReport


@dataclasses.dataclass
class Record:
    """It holds only plain values, since pytest-xdist sends it between processes."""

    test: str
    operator: str
    passed: bool
    cases: int
    failures: int
    declined: int
    margin: float | None
    causes: list[str]
    # True for a sweep of one case by its id. A test function may have thousands, so they are merged.
    is_one_case: bool
    # The command that runs the test again, if the test failed.
    rerun: str = ""
    # The page's name in the report's directory, and the command that checks the saved case.
    page: str = ""
    check: str = ""
    note: str = ""

    @classmethod
    def of(cls, test: str, operator: str, report: SweepReport, is_one_case: bool) -> Record:
        crashed = {each.id for each in report.failures if hasattr(each.report, "error")}
        causes = [
            each.cause or ("no output" if each.example in crashed else "no known cause")
            for each in report.findings
        ]
        if reason := getattr(report, "error", None):
            causes.append(reason)
        # The JSON has null for an infinite margin, and also where the tolerance has no bounds.
        is_unbounded = report.margin is None and report.resolution is not None
        return cls(
            test=test.partition("[")[0] if is_one_case else test,
            operator=operator,
            passed=report.passed,
            cases=report.cases,
            failures=len(report.failures),
            declined=report.skipped,
            margin=math.inf if is_unbounded else report.margin,
            causes=list(dict.fromkeys(causes)),
            is_one_case=is_one_case,
        )

    @property
    def verdict(self) -> str:
        return "passed" if self.passed else "failed"

    def figures(self) -> str:
        """As in "37 of 412 cases, 3 declined, margin 12: unwritten"."""
        text = f"{self.failures:,} of " if self.failures else ""
        text += f"{self.cases:,} case{'' if self.cases == 1 else 's'}, {self.declined:,} declined"
        if self.margin is not None:
            text += f", margin {self.margin:.3g}"
        return f"{text}: {', '.join(self.causes)}" if self.causes else text

    def remarks(self) -> list[tuple[str, str]]:
        """The further lines on it, each with its label."""
        remarks = [("rerun", self.rerun), ("saved", self.check), ("note", self.note)]
        if self.passed:
            del remarks[0]
        elif not self.rerun:
            remarks.append(("note", "The sweep failed, but its test did not."))
        return [(label, text) for label, text in remarks if text]


def merged(records: Iterable[Record]) -> list[Record]:
    """One for each line of the summary, in the order of the tests' names with the failures last."""
    groups: dict[object, list[Record]] = {}
    for number, record in enumerate(records):
        key = (record.test, record.operator) if record.is_one_case else number
        groups.setdefault(key, []).append(record)
    return sorted(map(_sum_of, groups.values()), key=lambda each: (not each.passed, each.test))


def _sum_of(group: list[Record]) -> Record:
    return dataclasses.replace(
        min(group, key=lambda each: (each.passed, not each.page)),
        cases=sum(each.cases for each in group),
        failures=sum(each.failures for each in group),
        declined=sum(each.declined for each in group),
        margin=max((each.margin for each in group if each.margin is not None), default=None),
        causes=list(dict.fromkeys(cause for each in group for cause in each.causes)),
    )
