"""The project's speed targets, each as a ratio of speeds within one run."""

from collections.abc import Callable
from dataclasses import dataclass

from .results import Case, geometric_mean

L1_BYTES = 32 << 10


@dataclass
class Target:
    title: str
    goal: float
    each_case: bool
    ratios: dict[str, float]

    @property
    def measured(self) -> float | None:
        values = self.ratios.values()
        return min(values, default=None) if self.each_case else geometric_mean(values)

    @property
    def misses(self) -> dict[str, float]:
        below = {name: ratio for name, ratio in self.ratios.items() if ratio < self.goal}
        return dict(sorted(below.items(), key=lambda item: item[1])) if self.each_case else {}


def compared(cases: list[Case]) -> list[Case]:
    """The cases that are held to the peers."""
    apart = ("special", "scaling", "scan", "rows", "paths")
    return [case for case in cases if case.group not in apart]


def is_soft_double(case: Case) -> bool:
    return (case.operator, case.dtypes) == ("mul", "float64-kernel")


def make_targets(cases: list[Case]) -> list[Target]:
    by_key = {(case.group, case.operator, case.dtypes, case.detail): case for case in cases}
    targets: list[Target] = []

    def add(
        title: str, goal: float, among: list[Case], ratio: Callable[[Case], float | None]
    ) -> None:
        ratios = {case.name: value for case in among if (value := ratio(case))}
        targets.append(Target(title, goal, title.startswith("each"), ratios))

    def over(*contenders: str, threads: str = "one") -> Callable[[Case], float | None]:
        return lambda case: case.speed_over(*contenders, threads=threads)

    def over_sibling(group: str, detail: str) -> Callable[[Case], float | None]:
        def ratio(case: Case) -> float | None:
            other = by_key.get((group, case.operator, case.dtypes, detail))
            mine, theirs = case.time(), other.time() if other else None
            return (
                theirs / other.elements / (mine / case.elements)
                if other and mine and theirs
                else None
            )

        return ratio

    def group(name: str, *words: str) -> list[Case]:
        return [c for c in cases if c.group == name and (not words or c.detail.split()[0] in words)]

    suite = compared(cases)
    torch = over("libtorch")
    outward = [case for case in suite if case.size > L1_BYTES]
    in_l1 = [case for case in suite if case.size <= L1_BYTES]
    halves = ("float16", "bfloat16")

    add("whole suite, over libtorch", 2, suite, torch)
    add("whole suite on all threads, over libtorch", 2, suite, over("libtorch", threads="all"))
    add("network shapes, over libtorch", 1.6, group("network"), torch)
    others = [case for case in outward if not is_soft_double(case)]
    add("each case from L2 outward, over the fastest peer", 0.95, others, over("libtorch", "eigen"))
    doubles = [case for case in outward if is_soft_double(case)]
    add(
        "each such kernel-rule float64 case, over the fastest peer",
        0.8,
        doubles,
        over("libtorch", "eigen"),
    )
    add("each such kernel-rule float64 case, over libtorch", 0.9, doubles, torch)
    add("each Mul from L2 outward, over XNNPACK", 0.95, outward, over("xnnpack"))
    add("each case in L1, over libtorch", 1, in_l1, torch)
    # A 16-element call has a target of its own.
    sized_for_l1 = [case for case in in_l1 if case.group != "small"]
    others = [case for case in sized_for_l1 if not is_soft_double(case)]
    add("each case in L1 above 16 elements, over Eigen", 0.7, others, over("eigen"))
    doubles = [case for case in sized_for_l1 if is_soft_double(case)]
    add("each such kernel-rule float64 case, over Eigen", 0.3, doubles, over("eigen"))
    large = [case for case in suite if case.elements >= 32767.5]
    add(
        "each case from 32,768 elements, all threads, over libtorch",
        0.9,
        large,
        over("libtorch", threads="all"),
    )
    add(
        "contiguous in memory, of the limit",
        0.9,
        group("contiguous", "memory"),
        Case.share_of_limit,
    )
    gradients = [
        c for c in suite if c.operator == "atan-grad" and c.dtypes in halves and c.group != "small"
    ]
    add("float16 and bfloat16 AtanGrad, over libtorch", 3, gradients, torch)
    dividing = [
        c
        for c in group("contiguous", "L1", "L2")
        if c.operator in ("inv", "atan-grad") and c.dtypes != "int32"
    ]
    short_invs = [c for c in dividing if c.operator == "inv" and c.dtypes in halves]
    add("each 16-bit Inv in cache, over libtorch, on Intel", 1.8, short_invs, torch)
    others = [case for case in dividing if case not in short_invs]
    add("each other division in cache, over the divider, on Intel", 1.25, others, over("divide"))
    add("each call of 8 to 32 MiB, over libtorch", 0.97, group("cache-sized"), torch)
    add("inner size of 8 or less, over libtorch", 4, group("awkward", "inner"), torch)
    add("transposed operand, over libtorch", 3, group("awkward", "transposed"), torch)
    add("gather, over libtorch", 3, group("gather", "contiguous", "vllm"), torch)
    add(
        "gather in the Transformers layout, of a plain copy",
        0.9,
        group("gather", "transformers"),
        over("move"),
    )
    add("a 16-element call, over libtorch", 10, group("small"), torch)
    add("a 16-element call, over Eigen", 1, group("small"), over("eigen"))
    networks = [case for case in group("network") if case.size > L1_BYTES]
    add("network shapes from L2 outward, of the limit", 0.85, networks, Case.share_of_limit)
    add("awkward layouts, of the limit", 0.6, group("awkward"), Case.share_of_limit)
    add("outer products and channels, of the limit", 0.9, group("broadcast"), Case.share_of_limit)
    strided = [c for c in group("awkward") if c.dtypes == "float32" and "all three" in c.detail]
    add(
        "every second in all three, over the fastest peer", 0.95, strided, over("libtorch", "eigen")
    )
    add("transposing gather, over libtorch", 3, group("gather", "transposing"), torch)
    add("each length of a row by a column, over libtorch", 1.1, group("rows"), torch)
    add("each size of the scan, over libtorch", 0.95, group("scan"), torch)
    add(
        "kernel-rule float64 with zeros or NaNs, of ordinary data",
        0.85,
        [case for case in group("special", "zeros", "nans") if is_soft_double(case)],
        over_sibling("special", "ordinary"),
    )
    specials = group("special", "zeros", "nans", "infinities")
    add(
        "zeros, NaNs and infinities, of ordinary data",
        1 / 1.5,
        specials,
        over_sibling("special", "ordinary"),
    )
    add("each case of subnormals, over scalar", 0.8, group("special", "subnormals"), over("scalar"))
    add("each case on all threads, over one thread", 0.95, suite, over("serial", threads="all"))
    add(
        "ten times the memory-sized case, an element",
        1 / 1.2,
        group("scaling"),
        over_sibling("contiguous", "memory"),
    )
    floats = [
        c
        for c in group("paths")
        if c.operator in ("mul", "inv", "atan-grad")
        and c.dtypes.startswith(("float", "bfloat", "complex"))
    ]
    add("each floating-point path in L1, over scalar", 10, floats, over("scalar"))
    return targets
