"""Reports as objects, and the assertions that raise them."""

import functools
import json
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec

_Parameters = ParamSpec("_Parameters")


class _Fields(dict[str, Any]):
    """A JSON object whose keys are also attributes."""

    def __getattr__(self, name: str) -> object:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Verdict:
    """What every report has: true if it passed, and `str()` gives its text.

    The keys of `json` are attributes. `html` is the report as one page with pictures, which a
    notebook shows. It is empty for each of a sweep's failures, since the sweep has one for all.
    """

    passed: bool
    warnings: list[str]
    text: str
    json: str
    html: str

    def __init__(self, text: str, json_text: str, html: str = "") -> None:
        vars(self).update(json.loads(json_text, object_hook=_Fields), text=text, json=json_text)
        self.html = html

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        # pytest shows this for `assert report`, and an interactive session for a bare call.
        return self.text.rstrip()

    def _repr_html_(self) -> str | None:
        return self.html or None


class Report(Verdict):
    """The result of `check` or `compare`: true if it passed, and `str()` gives its text.

    The keys of `json` are attributes, as in docs/reports.md.

    >>> report = eo.compare(np.array([1, 2, 3]), np.array([1, 2, 4]))
    >>> bool(report), report.mismatches, report.first.index
    (False, 1, [2])
    """

    elements: int
    mismatches: int
    max_ulp: int
    margin: float | None
    resolution: float | None
    untested: int | None
    rule: str
    figures: str
    ulp_histogram: dict[str, int]
    first: Any
    worst: Any
    pattern: str | None
    rejected: Any
    causes: list[str]
    alternatives: list[list[str]]
    advice: list[str]
    findings: list[Any]
    shared: list[str]
    description: list[str]
    one_sided: bool
    passes_with: list[str]

    def __init__(self, text: str, json_text: str, html: str = "") -> None:
        # The JSON of `compare` has these keys only if a cause was found.
        self.causes, self.alternatives, self.advice, self.findings = [], [], [], []
        super().__init__(text, json_text, html)


def as_assertion(
    function: Callable[_Parameters, Verdict],
    name: str,
    doc: str,
    warns: Callable[[str], bool] = bool,
) -> Callable[_Parameters, None]:
    """A function with the same parameters that raises a failing report as an AssertionError."""

    def assertion(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> None:
        __tracebackhide__ = True
        report = function(*args, **kwargs)
        if report:
            # Nobody sees the text of a pass, so its warnings need another way out.
            for warning in filter(warns, report.warnings):
                warnings.warn(warning, stacklevel=2)
            return
        try:
            raise AssertionError(report.text.rstrip())
        except AssertionError as error:
            # A bare raise adds no frame, so the traceback ends at the caller's line.
            error.__traceback__ = None
            raise

    functools.update_wrapper(assertion, function)
    assertion.__name__ = name
    assertion.__qualname__ = function.__qualname__.removesuffix(function.__name__) + name
    assertion.__doc__ = doc
    return assertion
