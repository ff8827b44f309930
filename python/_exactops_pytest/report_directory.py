"""The directory that --exactops-report fills."""

from __future__ import annotations

import hashlib
import html
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .record import Record

if TYPE_CHECKING:
    from exactops import SweepReport

# Each page ends with this line, and a file without it is never replaced.
_MARK = b"<!-- Written by pytest --exactops-report, which replaces it in a later run. -->\n"

_INDEX = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">
<title>{title}</title><style>
body {{ font:15px/1.45 system-ui,sans-serif; max-width:1100px; margin:auto; padding:12px 24px }}
h1 {{ font-size:19px }}
table {{ border-collapse:collapse; width:100% }}
td {{ padding:6px 12px 6px 0; border-top:1px solid #8884; vertical-align:baseline }}
td + td {{ overflow-wrap:anywhere }}
.failed {{ background:#ffa53d; color:#000; border-radius:4px; padding:2px 6px; font-weight:bold }}
code {{ font-size:13px }}
</style></head><body><h1>{title}</h1><table>
{rows}</table></body></html>
"""


def _row_of(record: Record) -> str:
    test = html.escape(record.test)
    link = f'<a href="{record.page}">{test}</a>' if record.page else test
    remarks = "".join(
        f"<br>{label} <code>{html.escape(text)}</code>" for label, text in record.remarks()
    )
    return (
        f'<tr><td><span class="{record.verdict}">{record.verdict}</span></td>'
        f"<td>{link}<br>{html.escape(f'{record.operator}, {record.figures()}')}{remarks}</td></tr>\n"
    )


def _require_ours(file: Path) -> None:
    if file.is_symlink() or (file.exists() and not file.read_bytes().endswith(_MARK)):
        raise FileExistsError(f"{file} is not from --exactops-report, so it is not replaced")


class ReportDirectory:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._index = path / "index.html"
        # The index's path, or why it was not written.
        self.outcome = str(self._index)
        try:
            _require_ours(self._index)
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise pytest.UsageError(f"--exactops-report: {error}") from None

    def add(
        self,
        sweep: str,
        record: Record,
        report: SweepReport,
        save_case: Callable[[Path], list[str]],
    ) -> None:
        """Writes the sweep's page and smallest failure, and enters them in the record."""
        from exactops import Error

        # The digest tells apart tests whose names differ only in what a file's name cannot hold.
        digest = hashlib.sha256(sweep.encode(errors="replace")).hexdigest()[:10]
        words = re.findall(r"\w+", sweep.partition("::")[2], re.ASCII)
        name = f"{'-'.join(words)[:60]}-{digest}"
        try:
            self._write(self._path / f"{name}.html", report.html)
            record.page = f"{name}.html"
            if report.failures:
                flags = save_case(self._path / name)
                record.check = shlex.join(["exactops", "check", str(self._path / name), *flags])
                if not report.failures[0].report.rejected.count:
                    record.note = "The saved case has no wrong element, so only a rerun shows this."
        except (OSError, Error) as error:
            # The test's verdict is about the kernel, and must not depend on the disk.
            record.note = f"Not saved: {error}"

    def write_index(self, records: list[Record]) -> None:
        failed = sum(not record.passed for record in records)
        rows = "".join(map(_row_of, sorted(records, key=lambda record: record.passed)))
        title = f"exactops: {failed:,} failed, {len(records) - failed:,} passed"
        try:
            self._write(self._index, _INDEX.format(title=title, rows=rows))
        except OSError as error:
            self.outcome = f"Not saved: {error}"

    def _write(self, file: Path, page: str) -> None:
        _require_ours(file)
        file.write_bytes(page.encode(errors="replace") + _MARK)
