"""The lines of the elementwise operators' files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from .dtypes import PART_BITS, PART_FORMAT, WIDENING, part_count, to_text
from .mul_cases import complex_groups, float64_groups, integer_groups, real_groups
from .operands import Group, Source
from .oracle import evaluate, result_dtype
from .quotient_cases import atan_grad_groups, int32_inv_groups, inv_groups

_COLUMNS = "# operator, input dtypes, input bits, result bits. A complex value is real:imaginary."


def _path_lines(op: str, dtypes: Sequence[str], groups: Iterable[Group]) -> Iterator[str]:
    size = part_count(dtypes[0])
    for title, cases in groups:
        yield f"# {title}"
        for parts in dict.fromkeys(cases):
            inputs = [parts[start : start + size] for start in range(0, len(parts), size)]
            operands = (to_text(dtype, [x]) for dtype, x in zip(dtypes, inputs, strict=True))
            result = to_text(result_dtype(dtypes), [evaluate(op, dtypes, inputs)])
            yield f"{op} {','.join(dtypes)} {','.join(operands)} {result}"


def _mul_groups(a: str, b: str) -> Iterator[Group]:
    source = Source(f"mul {a} {b}")
    if a not in PART_FORMAT:
        return integer_groups(source, PART_BITS[a])
    if a == "float64":
        return float64_groups(source)
    if part_count(a) == 2:
        return complex_groups(source, PART_FORMAT[a])
    return real_groups(source, PART_FORMAT[a], PART_FORMAT[b], PART_FORMAT[result_dtype((a, b))])


def mul_lines() -> Iterator[str]:
    yield _COLUMNS
    yield "# On float64, mul is the kernel rule and mul-ieee the ieee rule."
    for a, b in [*((dtype, dtype) for dtype in PART_BITS), *permutations(WIDENING, 2)]:
        yield from _path_lines("mul", (a, b), _mul_groups(a, b))
    yield from _path_lines("mul-ieee", ("float64", "float64"), _mul_groups("float64", "float64"))


def inv_lines() -> Iterator[str]:
    yield _COLUMNS
    for dtype in WIDENING:
        groups = inv_groups(Source(f"inv {dtype}"), PART_FORMAT[dtype])
        yield from _path_lines("inv", (dtype,), groups)
    yield from _path_lines("inv", ("int32",), int32_inv_groups(Source("inv int32")))


def atan_grad_lines() -> Iterator[str]:
    yield _COLUMNS
    for dtype in WIDENING:
        groups = atan_grad_groups(Source(f"atan-grad {dtype}"), PART_FORMAT[dtype])
        yield from _path_lines("atan-grad", (dtype, dtype), groups)
