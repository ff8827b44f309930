"""How many results of jax.jit, torch.compile and NumPy differ from the kernels'."""

from contenders import PEERS, TENSORS, Case, contiguous_case, forms, prepare_peers
from tables import print_header, print_row

import exactops as eo

COUNT = 1 << 20


def mismatches(case: Case, data: str) -> list[int]:
    contenders, golden = forms(case, data)
    return [eo.compare(golden, contenders[peer][0]()).mismatches for peer in PEERS]


def main() -> None:
    prepare_peers()
    print(f"Results of {COUNT:,} that differ: on ordinary data / on hard data.")
    print_header("operator", "dtype", *PEERS)
    for op in TENSORS:
        for dtype in ("float32", "float16", "bfloat16"):
            case = contiguous_case(op, dtype, COUNT)
            counts = zip(mismatches(case, "ordinary"), mismatches(case, "hard"))
            print_row(op, dtype, *(f"{ordinary:,} / {hard:,}" for ordinary, hard in counts))


if __name__ == "__main__":
    main()
