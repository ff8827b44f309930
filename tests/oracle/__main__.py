"""Writes the golden vector files, or checks that it reproduces them."""

import argparse
import sys
from pathlib import Path

from . import elementwise, evidence, tensors

CHECKED_IN = Path(__file__).resolve().parent.parent / "golden"
HEADER = "# Written by tests/oracle. Change that, not this file."
FILES = {
    "mul.txt": elementwise.mul_lines,
    "inv.txt": elementwise.inv_lines,
    "atan_grad.txt": elementwise.atan_grad_lines,
    "eye.txt": tensors.eye_lines,
    "interleaved_mrope.txt": tensors.interleaved_mrope_lines,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.oracle", description=__doc__)
    parser.add_argument(
        "directory", nargs="?", type=Path, default=CHECKED_IN, help="default: tests/golden"
    )
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    arguments = parser.parse_args()

    if disagreements := list(evidence.disagreements(CHECKED_IN)):
        print(*disagreements, sep="\n", file=sys.stderr)
        return 1
    status = 0
    for name, lines in FILES.items():
        path = arguments.directory / name
        contents = "\n".join([HEADER, *lines(), ""]).encode()
        if not arguments.check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        elif not path.is_file() or path.read_bytes() != contents:
            print(f"{path} is not what tests/oracle writes", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
