"""Connects a sweep with the pytest plugin, if that is running."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from _exactops_pytest.run import Run

    from ._sweep import SweepReport


def _current_run() -> "Run | None":
    return getattr(sys.modules.get("_exactops_pytest"), "current_run", None)


def with_defaults(keywords: dict[str, Any]) -> dict[str, Any]:
    """A sweep's keywords, with the run's effort and seed where it gives none."""
    run = _current_run()
    if not run:
        return dict(keywords)
    # The keywords are read again to save a case, and a generator would be used up by then.
    keywords = {k: list(v) if isinstance(v, Iterator) else v for k, v in keywords.items()}
    # An id has its own seed.
    defaults = run.defaults if keywords["ids"] is None else {}
    return keywords | {name: value for name, value in defaults.items() if keywords[name] is None}


def record(keywords: dict[str, Any], report: "SweepReport") -> None:
    run = _current_run()
    if not run:
        return
    options = dict(keywords)
    op, kernel = options.pop("op"), options.pop("kernel")

    def save_case(directory: Path) -> list[str]:
        from ._files import write_case  # It imports the sweep, which imports this.

        write_case(op, kernel, report.failures[0].id, directory, **options)
        allow = options["allow"]
        return [f"--allow={each}" for each in ([allow] if isinstance(allow, str) else allow)]

    is_one_case = options["ids"] is not None and report.cases + report.skipped == 1
    run.add(op if isinstance(op, str) else op.name, report, is_one_case, save_case)
