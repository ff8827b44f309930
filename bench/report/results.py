"""Reads Google Benchmark's JSON."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median


@dataclass
class Case:
    group: str
    operator: str
    dtypes: str
    detail: str
    elements: float = 0.0
    size: float = 0.0
    # Nanoseconds a call in each round, by contender and "one" or "all" threads.
    times: dict[tuple[str, str], list[float]] = field(default_factory=dict)
    differing: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.operator} {self.dtypes} {self.detail}"

    def time(self, contender: str = "exactops", threads: str = "one") -> float | None:
        """That of the best round."""
        return min(self.times.get((contender, threads), []), default=None)

    def speed_over(self, *contenders: str, threads: str = "one") -> float | None:
        """Our speed as a multiple of the fastest contender's, or None without any.

        Turns of one round meet the machine in the same state, so this is the median of their ratios.
        """
        ours = self.times.get(("exactops", threads), [])
        medians = (
            median(their / our for their, our in zip(theirs, ours))
            for each in contenders
            if ours and (theirs := self.times.get((each, threads)))
        )
        return min(medians, default=None)

    def share_of_limit(self) -> float | None:
        """The limit is the slower of moving the bytes and dividing."""
        return max(filter(None, [self.speed_over("move"), self.speed_over("divide")]), default=None)


def load(path: Path) -> tuple[dict[str, str], list[Case]]:
    """Returns the run's context and its cases."""
    run = json.loads(path.read_text())
    cases: dict[tuple[str, ...], Case] = {}
    for row in run["benchmarks"]:
        if row.get("error_occurred"):
            continue
        group, operator, dtypes, detail, contender, threads = row["name"].split("/")[:6]
        key = (group, operator, dtypes, detail)
        case = cases.setdefault(key, Case(group, operator, dtypes, detail))
        time = row["real_time"]
        case.elements = row["items_per_second"] * time * 1e-9
        case.size = row["bytes_per_second"] * time * 1e-9
        case.times.setdefault((contender, threads), []).append(time)
        if "differing" in row and threads == "one":
            case.differing[contender] = row["differing"]
    return run["context"], list(cases.values())


def geometric_mean(values: Iterable[float | None]) -> float | None:
    logs = [math.log(value) for value in values if value]
    return math.exp(sum(logs) / len(logs)) if logs else None
