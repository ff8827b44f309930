"""Holds the oracle to the two vector files that it did not write."""

from collections.abc import Iterator
from pathlib import Path

from .dtypes import from_text, to_text
from .oracle import evaluate, result_dtype

_FILES = ("examples.txt", "mul_float64.txt")


def _vectors(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if fields := line.partition("#")[0].split():
            yield fields


def disagreements(directory: Path) -> Iterator[str]:
    examples, float64 = (list(_vectors(directory / name)) for name in _FILES)
    if not examples or not float64:
        yield f"{' and '.join(_FILES)} must both hold vectors"
    for a, b, kernel, ieee in float64:
        examples.append(["mul", "float64,float64", f"{a},{b}", kernel])
        examples.append(["mul-ieee", "float64,float64", f"{a},{b}", ieee])
    for op, names, inputs, expected in examples:
        dtypes = names.split(",")
        actual = to_text(result_dtype(dtypes), [evaluate(op, dtypes, from_text(inputs))])
        if actual != expected.upper():
            yield f"{op} {names} {inputs}: the oracle gives {actual}, the evidence {expected}"
