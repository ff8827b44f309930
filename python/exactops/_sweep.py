"""Many cases in one call. docs/sweep.md says what they cover."""

import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from . import _core, _pytest_run
from ._errors import Error
from ._kernels import SKIPPED, KernelCaller, skip_again
from ._reference import Operator
from ._reports import Report, Verdict, as_assertion
from ._types import Accept, DType, Float64Rule, Framework, Kernel, Names, Sections, Shape

# pytest leaves this module's frames out of a traceback, which then ends at the user's line.
__tracebackhide__ = True


class Failure(NamedTuple):
    """A failing case. `sweep(op, kernel, ids=[failure.id])` runs it again."""

    id: str
    report: Report


class SweepReport(Verdict):
    """The result of `sweep`: true if it passed, and `str()` gives its text.

    `cases` counts those that ran, and `skipped` those that the kernel declined. `failures` has the
    smallest first, and `causes` are the ids that the text names. The other keys of `json` are
    attributes too.
    """

    cases: int
    skipped: int
    declined: list[Any]
    failures: list[Failure]
    causes: list[str]
    rule: str
    margin: float | None
    resolution: float | None
    untested: int | None
    findings: list[Any]
    not_diagnosed: int
    passes_with: list[str]
    notes: list[str]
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
    effort: Literal["smoke", "standard", "deep"] | None = None,
    ranks: Iterable[int] | int | None = None,
    multiple_of: int = 1,
    operands: Names | None = None,
    max_elements: int | None = None,
    data: Literal["hard", "finite", "ordinary"] = "hard",
    max_failures: int | None = None,
    isolate: bool = False,
    timeout: float | None = None,
    accept: Accept = None,
    allow: Names = (),
    seed: int | None = None,
    sections: Sections | None = None,
    offset: int | None = None,
    float64: Float64Rule = "ieee",
    framework: Framework = "numpy",
    device: object = None,
    backend: str | None = None,
    threads: int = 0,
) -> SweepReport:
    """Calls `kernel(*inputs, out=out)` on many cases, and compares each output with the right one.

    The gather's kernel also gets `sections=`. A tensor other than `out` that the kernel returns is
    its output. `Unsupported` declines that case, and any other exception fails it.

    An entry of `dtypes` is one dtype or Mul's pair, and one of `shapes` is a shape for each input or
    one for both. None means ours. `layouts` is "all" or a list. With `ids`, just those cases run.
    The tensors are those of `framework`, and PyTorch's are on `device`.

    `ranks`, `multiple_of`, `operands`, `max_elements` and `data` say what the kernel takes, and the
    cases are made inside that domain. `effort` and `max_failures` bound the work. With `isolate`, or
    a `timeout` in seconds for each call, the kernel runs in a child process and may crash or hang.
    `effort` is "standard" and `seed` 0, unless pytest has --exactops-effort or --exactops-seed.

    >>> def skips_the_last(x, out):
    ...     np.reciprocal(x.ravel()[:-1], out=out.ravel()[:-1])
    >>> report = eo.sweep("inv", skips_the_last, dtypes=["float32"])
    >>> report.passed, report.causes
    (False, ['unwritten'])
    """
    keywords = _pytest_run.with_defaults(locals())
    caller = KernelCaller(kernel, framework, device, isolates=bool(isolate) or timeout is not None)
    try:
        text, json, html, failures = _core.sweep(keywords, caller)
    except KeyboardInterrupt as interrupt:
        # Both Python and pytest show the message, while pytest would swallow stderr.
        interrupt.args = (*interrupt.args, caller.findings_so_far)
        raise
    report = SweepReport(text, json, html)
    if not report.cases and all(each.reason.startswith(SKIPPED) for each in report.declined):
        skip_again(report.declined[0].reason)
    report.failures = [Failure(case, Report(*parts)) for case, *parts in failures]
    _pytest_run.record(keywords, report)
    return report


assert_conforms = as_assertion(
    sweep,
    "assert_conforms",
    """As `sweep`, but a failure raises AssertionError with the report.

    >>> eo.assert_conforms("mul", np.multiply, dtypes=["float32", "int16"])
    """,
)


# The options that choose cases. A single case has all of these in its id.
_SELECTING = frozenset(
    ["dtypes", "shapes", "layouts", "ids", "seed", "sections", "offset", "effort"]
    + ["ranks", "multiple_of", "operands", "max_elements", "data"]
)


class SweepCase:
    """One case of `cases`. `str()` gives its id, and its data is made only when it runs.

    `shapes` and `dtypes` have an entry for each input, or for an eye the output's. `layout` is the
    name of its layout.
    """

    def __init__(self, op: Operator, parts: tuple[Any, ...], options: dict[str, Any]) -> None:
        case_id, layout, dtypes, shapes = parts
        self.id: str = case_id
        self.layout: str = layout
        self.dtypes: tuple[str, ...] = tuple(dtypes)
        self.shapes: tuple[tuple[int, ...], ...] = tuple(map(tuple, shapes))
        self._op = op
        self._options = options

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<SweepCase {self.id}>"

    def run(self, kernel: Kernel, **options: object) -> SweepReport:
        """Sweeps this case alone. The options are `sweep`'s, and override those of `cases`.

        `seed` gives the case other values. The other options that choose cases are refused.
        """
        case_id = self.id
        if "seed" in options:
            case_id = re.sub(r"\.seed\d+$", "", case_id) + f".seed{options.pop('seed')}"
        if chosen := sorted(_SELECTING & options.keys()):
            raise Error(f"{self.id} is one case, so it takes no {chosen[0]}; give that to cases()")
        keywords: dict[str, Any] = self._options | options
        return sweep(self._op, kernel, ids=[case_id], **keywords)

    assert_conforms = as_assertion(
        run,
        "assert_conforms",
        "As `run`, but a failure raises AssertionError with the report.",
        # What one case cannot show, the others do. A warning about its own verdict names its id.
        warns=lambda warning: bool(re.match(r"\S+: ", warning)),
    )


def cases(op: Operator, **options: object) -> list[SweepCase]:
    """The cases that `sweep` runs with the same options, to make each a test of its own.

    >>> @pytest.mark.parametrize("case", eo.cases("inv", dtypes=["float32"]), ids=str)
    ... def test_inv(case):
    ...     case.assert_conforms(np.reciprocal)
    """
    # A generator would be used up by the first case that runs.
    options = {k: list(v) if isinstance(v, Iterator) else v for k, v in options.items()}
    arguments = inspect.signature(sweep).bind(op, None, **options)
    arguments.apply_defaults()
    listed = _core.sweep_cases(_pytest_run.with_defaults(arguments.arguments))
    others = {name: value for name, value in options.items() if name not in _SELECTING}
    return [SweepCase(op, parts, others) for parts in listed]
