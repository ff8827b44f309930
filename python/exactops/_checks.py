"""One case at a time: making its data, and holding an output to it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from . import _core, _tensors
from ._reference import Operator, arguments_of_check
from ._reports import Report, Verdict, as_assertion
from ._signature import Scalar
from ._types import Accept, DType, Float64Rule, Framework, Names, Sections, Shape, Tensor


@dataclass(frozen=True, eq=False)
class GeneratedCase:
    """The result of `generate`. `warnings` says what faults the case cannot show.

    `goldens` has every output, of which `golden` is the first.
    """

    inputs: tuple[Tensor, ...]
    golden: Tensor
    warnings: list[str]
    goldens: tuple[Tensor, ...]
    scalars: dict[str, Scalar]


def generate(
    op: Operator,
    dtypes: DType | Sequence[DType] | None = None,
    shapes: Shape | Sequence[Shape] | None = None,
    *,
    id: str | None = None,
    seed: int = 0,
    data: Literal["hard", "ordinary"] = "hard",
    sections: Sections | None = None,
    offset: int | None = None,
    float64: Float64Rule = "ieee",
    framework: Framework = "numpy",
    device: object = None,
    backend: str | None = None,
    threads: int = 0,
) -> GeneratedCase:
    """Seeded inputs with their golden output, the same as `exactops gen` writes.

    `dtypes` and `shapes` hold one for each input, or one for both. For eye they are the output's.
    In their place, `id` gives the tensors of that case of a sweep.

    >>> case = eo.generate("mul", ("float16", "float32"), [(4, 1), (5,)])
    >>> case.inputs[0].shape, case.golden.shape, case.golden.dtype
    ((4, 1), (4, 5), dtype('float32'))
    """
    if id is None and (dtypes is None or shapes is None):
        raise TypeError("generate needs dtypes and shapes, or an id")
    convert = _tensors.converter(framework, device)
    inputs, arrays, scalars, warnings = _core.generate(locals())
    goldens = tuple(map(convert, arrays))
    return GeneratedCase(tuple(map(convert, inputs)), goldens[0], warnings, goldens, scalars)


def check(
    op: Operator,
    inputs: Sequence[Tensor] | Mapping[str, Tensor] | Tensor,
    actual: Tensor | Sequence[Tensor] | Mapping[str, Tensor],
    *,
    scalars: Mapping[str, Scalar] | None = None,
    accept: Accept = None,
    allow: Names = (),
    prefill: Tensor | None = None,
    sections: Sections | None = None,
    offset: int | None = None,
    float64: Float64Rule = "ieee",
    backend: str | None = None,
    threads: int = 0,
) -> Report:
    """Compares a kernel's output with the operator's, and names the cause of a difference.

    `accept` is a tolerance such as "ulp:1", and `allow` lists causes that are forgiven. `prefill` is what
    the output held before the kernel ran. A wrong value gives a failing report. A wrong dtype or
    shape raises `Error`.

    For a reference with a signature, `inputs` and `actual` are sequences or dicts, and `scalars` are
    the values that the kernel got. The input of an in-place output is a copy from before the call.

    >>> x = np.array([1e38, 2], np.float32)
    >>> report = eo.check("inv", [x], np.array([0, 0.5], np.float32))
    >>> report.passed, report.mismatches
    (False, 1)
    """
    return Report(*_core.check(locals() | arguments_of_check(op, inputs, actual, scalars)))


def compare(
    expected: Tensor,
    actual: Tensor,
    *,
    accept: str = "exact",
    allow: Names = (),
    round_expected: bool = False,
    prefill: Tensor | None = None,
    threads: int = 0,
) -> Report:
    """Compares two tensors of one dtype and shape, from any operator. The keywords are `check`'s.

    With `round_expected`, `expected` may be a wider float, which is rounded once. A faulty cast can
    then be named.

    >>> one = np.ones(3, np.float32)
    >>> above = np.nextafter(one, 2)
    >>> eo.compare(one, above).passed, eo.compare(one, above, accept="ulp:1").passed
    (False, True)
    """
    return Report(*_core.compare(locals()))


def selftest() -> Verdict:
    """Runs worked cases of every operator on every backend. The result is true if all passed.

    >>> eo.selftest().passed
    True
    """
    text, passed = _core.selftest()
    return Verdict(text, json.dumps({"passed": passed, "warnings": []}))


assert_matches = as_assertion(
    check,
    "assert_matches",
    """As `check`, but a failure raises AssertionError with the report.

    >>> x = np.array([2, 4], np.float32)
    >>> eo.assert_matches("inv", [x], 1 / x)
    >>> eo.assert_matches("inv", [x], x)
    Traceback (most recent call last):
    AssertionError: FAILED    inv, float32 [2], under exact: 2 wrong elements, no known cause
    ...
    """,
)
