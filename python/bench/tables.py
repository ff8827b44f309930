"""Prints the manual's tables as Markdown."""

import exactops as eo


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def verdict_cell(report: eo.SweepReport) -> str:
    """Names the causes that a sweep found, if it failed."""
    names = {f"`{each.cause}`" if each.cause else "no known cause" for each in report.findings}
    return "conforms" if report.passed else ", ".join(sorted(names))
