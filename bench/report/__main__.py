"""Usage: python3 -m bench.report DIR, where DIR holds suite.json and paths.json."""

import platform
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from .chart import draw
from .results import Case, geometric_mean, load
from .targets import L1_BYTES, Target, compared, make_targets

RATIO_COLUMNS = [
    "over libtorch",
    "on all threads",
    "over Eigen",
    "over XNNPACK",
    "of the limit",
    "over the previous backend",
]


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return (
        "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]) + "\n"
    )


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def ratios(case: Case) -> list[float | None]:
    return [
        case.speed_over("libtorch"),
        case.speed_over("libtorch", threads="all"),
        case.speed_over("eigen"),
        case.speed_over("xnnpack"),
        case.share_of_limit(),
        case.speed_over("previous"),
    ]


def groups_of(cases: list[Case]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for case in compared(cases):
        name = f"contiguous, in {case.detail}" if case.group == "contiguous" else case.group
        groups.setdefault(name, []).append(case)
    return {**dict(sorted(groups.items())), "whole suite": compared(cases)}


def groups_table(cases: list[Case]) -> str:
    rows = (
        [
            name,
            str(len(members)),
            *(number(geometric_mean(column)) for column in zip(*map(ratios, members))),
        ]
        for name, members in groups_of(cases).items()
    )
    return table(["group", "cases", *RATIO_COLUMNS], rows)


def verdict(target: Target) -> str:
    if target.measured is None:
        return "not measured"
    if target.measured >= target.goal:
        return "met"
    return (
        f"**missed** in {len(target.misses)} of {len(target.ratios)}"
        if target.each_case
        else "**missed**"
    )


def differing_table(cases: list[Case]) -> str:
    rows = (
        [f"{case.operator} {case.dtypes}"]
        + [
            f"{case.differing[peer]:.2%}" if peer in case.differing else "-"
            for peer in ("libtorch", "eigen")
        ]
        for case in cases
        if (case.group, case.detail) == ("contiguous", "L2") and any(case.differing.values())
    )
    return table(["path", "libtorch", "Eigen"], rows)


def scan_table(cases: list[Case]) -> str:
    """A row for each kind of call, and a column for each size."""
    rows: dict[str, dict[str, str]] = {}
    for case in cases:
        if case.group == "scan":
            kind, size, _ = case.detail.split()
            rows.setdefault(kind, {})[size] = number(case.speed_over("libtorch"))
    sizes = next(iter(rows.values()), {})
    return table(["MiB", *sizes], ([kind, *row.values()] for kind, row in rows.items()))


def noise(cases: list[Case]) -> str:
    """A case in L1 starts no team, so all threads over one thread measures the noise."""
    in_l1 = (case for case in compared(cases) if case.size <= L1_BYTES)
    ratios = sorted(filter(None, (case.speed_over("serial", threads="all") for case in in_l1)))
    if not ratios:
        return "Not measured.\n"
    return (
        f"The {len(ratios)} cases that start no team measure {ratios[0]:.2f} to {ratios[-1]:.2f}, "
        f"and {sum(ratio < 0.95 for ratio in ratios)} of them below 0.95.\n"
    )


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return match[1] if match else platform.machine()


def main(directory: Path) -> None:
    context, cases = load(directory / "suite.json")
    _, paths = load(directory / "paths.json")
    for case in paths:
        case.times["exactops", "one"] = case.times[context["backend"], "one"]
    targets = make_targets(cases + paths)

    peers = ", ".join(
        f"{peer} {context.get(peer, 'not measured')}" for peer in ("libtorch", "eigen", "xnnpack")
    )
    backends = f"backend {context['backend']}, after {context['previous']}"
    print(f"{processor()}, {context['num_cpus']} cores, {backends}; {peers}.\n")
    print("### Geometric means\n", groups_table(cases), sep="\n")
    print("### The scan of sizes, over libtorch\n", scan_table(cases), sep="\n")
    rows = ([t.title, number(t.goal), number(t.measured), verdict(t)] for t in targets)
    print("### Targets\n", table(["ratio of speeds", "target", "measured", ""], rows), sep="\n")
    losses = (
        [t.title, "; ".join(f"{name}: {number(ratio)}" for name, ratio in t.misses.items())]
        for t in targets
        if t.misses
    )
    print("### Cases below their target\n", table(["target", "cases"], losses), sep="\n")
    print("### Noise\n", noise(cases), sep="\n")
    print("### Results whose bits differ from ours\n", differing_table(cases), sep="\n")

    every_case = (
        [case.group, case.name, f"{case.time() or 0:.0f}", *map(number, ratios(case))]
        for case in cases
    )
    (directory / "cases.md").write_text(table(["group", "case", "ns", *RATIO_COLUMNS], every_case))
    bars = {
        name: mean
        for name, members in groups_of(cases).items()
        if (mean := geometric_mean(case.speed_over("libtorch") for case in members))
    }
    (directory / "speed.svg").write_text(
        draw("Speed as a multiple of libtorch's, on one thread (geometric means)", bars)
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
