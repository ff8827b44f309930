"""exactops against jax.jit, torch.compile and NumPy, on as many processors as this process has."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from contenders import PEERS, TENSORS, Call, Case, contiguous_case, forms, prepare_peers
from tables import print_header, print_row
from timing import median_ratio, time_in_turns

ROUNDS = 7
# Of all of a call's tensors together.
SIZES = {"L2": 288 << 10, "L3": 6 << 20, "memory": 144 << 20}


def all_cases() -> Iterator[tuple[str, Case]]:
    for group, size in SIZES.items():
        for op, tensors in TENSORS.items():
            for dtype in ("float32", "bfloat16"):
                yield group, contiguous_case(op, dtype, size // tensors // np.dtype(dtype).itemsize)
    yield "L3", contiguous_case("atan_grad", "float16", 1 << 20)
    for dtype, a, b in (
        ("float16", (1, 40, 64, 128), (1, 1, 64, 128)),
        ("bfloat16", (256, 16, 2, 32), (256, 16, 1, 32)),
        ("float32", (32768, 1), (32,)),
        ("float32", (8, 64, 56, 56), (1, 64, 1, 1)),
    ):
        yield "broadcast", Case("mul", dtype, [a, b])


def speed_ratios(contenders: dict[str, list[Call]]) -> list[float]:
    calls = {f"{name} {i}": call for name, own in contenders.items() for i, call in enumerate(own)}
    seconds = time_in_turns(calls, ROUNDS)
    best = {
        name: min((seconds[f"{name} {i}"] for i in range(len(own))), key=statistics.median)
        for name, own in contenders.items()
    }
    return [median_ratio(best[peer], best["exactops"]) for peer in PEERS]


def main() -> None:
    prepare_peers()
    print_header("group", "case", *(f"over {peer}" for peer in PEERS))
    groups = defaultdict(list)
    for group, case in all_cases():
        ratios = speed_ratios(forms(case, "ordinary")[0])
        groups[group].append(ratios)
        shapes = " by ".join(str(list(shape)) for shape in case.shapes)
        print_row(group, f"{case.op} {case.dtype} {shapes}", *(f"{each:.2f}" for each in ratios))
    everything = [ratios for table in groups.values() for ratios in table]
    for group, table in (groups | {"all": everything}).items():
        cells = (f"{statistics.geometric_mean(each):.2f} ({min(each):.2f})" for each in zip(*table))
        print_row(group, f"geometric mean (lowest) of {len(table)}", *cells)


if __name__ == "__main__":
    main()
