#!/usr/bin/env python3
"""Checks that the sources follow the layering in docs/architecture.md.

Usage: tools/check_layers.py [ROOT]
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder of src/verify may include only those before it. "" is src/verify itself.
FOLDERS = [
    "base",
    "operators",
    "faults",
    "signature",
    "generate",
    "rounding",
    "compare",
    "cases",
    "run",
    "observe",
    "diagnose",
    "causes",
    "report",
    "files",
    "",
]
COMMAND_INTERFACE = "verify/command.hpp"

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
ASKS_FOR_OPERATOR = re.compile(r"\bOperator::\w+|\busing enum (\w+::)*Operator\b|\bis_eye\b")


def private_header(root: Path, source: Path, line: str) -> Path | None:
    """The header that the line includes, relative to src/, if it lies there."""
    include = INCLUDE.match(line)
    if not include:
        return None
    for directory in (source.parent, root / "src"):
        header = (directory / include[1]).resolve()
        if header.is_file():
            return header.relative_to(root / "src") if root / "src" in header.parents else None
    return None


def folder_of(path: Path) -> str | None:
    """The folder of src/verify that holds a path below src/, or None if it lies elsewhere."""
    if path.parts[0] != "verify":
        return None
    return path.parts[1] if len(path.parts) > 2 else ""


def faults_of_library_line(source: Path, header: Path | None, line: str) -> Iterator[str]:
    own, other = folder_of(source), folder_of(header) if header else None
    if own is None:
        if other is not None:
            yield f"only src/verify may include {header}"
        return
    if other in FOLDERS and FOLDERS.index(other) > FOLDERS.index(own):
        yield f"{own}/ may not include {header}, which comes after it"
    asked = ASKS_FOR_OPERATOR.search(line.split("//")[0])
    if asked and own != "operators":
        yield f"only operators/ may name {asked[0]}; ask the Signature"


def faults(root: Path) -> Iterator[str]:
    for source in sorted([*root.glob("src/**/*.[ch]pp"), *root.glob("tools/cli/*.[ch]pp")]):
        name = source.relative_to(root)
        below_src = name.relative_to("src") if name.parts[0] == "src" else None
        if below_src and folder_of(below_src) not in [None, *FOLDERS]:
            yield f"{name}: its folder has no place in the order of tools/check_layers.py"
            continue
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
            header = private_header(root, source, line)
            if below_src:
                for fault in faults_of_library_line(below_src, header, line):
                    yield f"{name}:{number}: {fault}"
            elif header and header.as_posix() != COMMAND_INTERFACE:
                yield f"{name}:{number}: the command may include only {COMMAND_INTERFACE} of src/"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    found = list(faults(root.resolve()))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
