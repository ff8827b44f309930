"""Reads Google Benchmark's JSON."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    group: str
    operator: str
    dtypes: str
    detail: str
    elements: float = 0.0
    size: float = 0.0
    # Nanoseconds a call in the best round, by contender and "one" or "all" threads.
    times: dict[tuple[str, str], float] = field(default_factory=dict)
    differing: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.operator} {self.dtypes} {self.detail}"

    def time(self, contender: str = "exactops", threads: str = "one") -> float | None:
        return self.times.get((contender, threads))

    def speed_over(self, *contenders: str, threads: str = "one") -> float | None:
        """Our speed as a multiple of the fastest contender's, or None without any."""
        ours = self.time("exactops", threads)
        theirs = [time for each in contenders if (time := self.time(each, threads))]
        return min(theirs) / ours if ours and theirs else None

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
        case.times[contender, threads] = min(time, case.time(contender, threads) or math.inf)
        if "differing" in row and threads == "one":
            case.differing[contender] = row["differing"]
    return run["context"], list(cases.values())


def geometric_mean(values: Iterable[float | None]) -> float | None:
    logs = [math.log(value) for value in values if value]
    return math.exp(sum(logs) / len(logs)) if logs else None
