"""Many cases in one call. docs/sweep.md says what they cover."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from . import _core
from ._kernels import describe_exception, kernel_caller
from ._reference import Operator
from ._reports import Report, Verdict, as_assertion
from ._types import DType, Float64Rule, Framework, Kernel, Names, Sections, Shape


class Failure(NamedTuple):
    """A failing case. `sweep(op, kernel, ids=[failure.id])` runs it again."""

    id: str
    report: Report


class SweepReport(Verdict):
    """The result of `sweep`: true if it passed, and `str()` gives its text.

    `cases` is a count, `failures` has the smallest first, and `causes` are the ids that the text
    blames. The other keys of `json` are attributes too.
    """

    cases: int
    failures: list[Failure]
    causes: list[str]
    rule: str
    findings: list[Any]
    boundary: Any
    proofs: list[str]
    left_out: list[str]


def sweep(
    op: Operator,
    kernel: Kernel,
    *,
    dtypes: Iterable[DType] | DType | None = None,
    shapes: Iterable[Shape | Sequence[Shape]] | None = None,
    layouts: Names = "contiguous",
    ids: Names | None = None,
    effort: Literal["smoke", "standard", "deep"] = "standard",
    ranks: Iterable[int] | int | None = None,
    multiple_of: int = 1,
    operands: Names | None = None,
    max_elements: int | None = None,
    data: Literal["hard", "finite", "ordinary"] = "hard",
    max_failures: int | None = None,
    isolate: bool = False,
    timeout: float | None = None,
    accept: str = "exact",
    allow: Names = (),
    seed: int = 0,
    sections: Sections | None = None,
    offset: int | None = None,
    float64: Float64Rule = "kernel",
    framework: Framework = "numpy",
    device: object = None,
    backend: str | None = None,
    threads: int = 0,
) -> SweepReport:
    """Calls `kernel(*inputs, out=out)` on many cases, and holds each output to the operator's rule.

    The gather's kernel also gets `sections=`. A tensor other than `out` that the kernel returns is
    its output. An exception fails that case.

    An entry of `dtypes` is one dtype or Mul's pair, and one of `shapes` is a shape for each input or
    one for both. None means ours. `layouts` is "all" or a list. With `ids`, just those cases run.
    The tensors are those of `framework`, and PyTorch's are on `device`.

    >>> def skips_the_last(x, out):
    ...     np.reciprocal(x.ravel()[:-1], out=out.ravel()[:-1])
    >>> report = eo.sweep("inv", skips_the_last, dtypes=["float32"])
    >>> report.passed, report.causes
    (False, ['unwritten'])
    """
    keywords = dict(locals())
    call_kernel = kernel_caller(kernel, framework, device)
    text, json, failures = _core.sweep(keywords, call_kernel, describe_exception)
    report = SweepReport(text, json)
    report.failures = [Failure(case, Report(*parts)) for case, *parts in failures]
    return report


assert_conforms = as_assertion(
    sweep,
    "assert_conforms",
    """As `sweep`, but a failure raises AssertionError with the report.

    >>> eo.assert_conforms("mul", np.multiply, dtypes=["float32", "int16"])
    """,
)


class SweepCase:
    """One case of `cases`. `str()` gives its id, and its data is made only when it runs."""

    def __init__(self, op: Operator, case_id: str, options: dict[str, Any]) -> None:
        self.id = case_id
        self._op = op
        self._options = options

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<SweepCase {self.id}>"

    def run(self, kernel: Kernel, **options: object) -> SweepReport:
        """Sweeps this case alone. The options are `sweep`'s, and override those of `cases`."""
        keywords: dict[str, Any] = self._options | options
        return sweep(self._op, kernel, ids=[self.id], **keywords)

    # What one case cannot show, the others do.
    assert_conforms = as_assertion(
        run,
        "assert_conforms",
        "As `run`, but a failure raises AssertionError with the report.",
        warns=False,
    )


def cases(op: Operator, **options: object) -> list[SweepCase]:
    """The cases that `sweep` runs with the same options, to make each a test of its own.

    >>> @pytest.mark.parametrize("case", eo.cases("inv", dtypes=["float32"]), ids=str)
    ... def test_inv(case):
    ...     case.assert_conforms(np.reciprocal)
    """
    arguments = inspect.signature(sweep).bind(op, None, **options)
    arguments.apply_defaults()
    ids = _core.sweep_ids(arguments.arguments)
    # An id has its own dtypes, shapes, layout and seed.
    selecting = ("dtypes", "shapes", "layouts", "ids", "seed", "effort")
    others = {name: value for name, value in options.items() if name not in selecting}
    return [SweepCase(op, case_id, others) for case_id in ids]
