"""Scores `accept="rounding"` on honest and faulty kernels, beside `torch.testing.assert_close`.

Usage: table.py [--seed N]... [--only REGEX] [--dtype NAME]... [--reports]

Each kernel counts once for each of its dtypes and each seed. --only is matched with MODULE.KERNEL.
"""

import argparse
import collections
import importlib
import re
import time
from pathlib import Path
from typing import Any

import assert_close
import torch
from catalogue import KERNELS, Kernel, Tensor, stored

import exactops as eo

TESTS = ["`assert_close`, at its defaults", "`assert_close`, at 1e-2", "exactops"]


def sweep(
    kernel: Kernel, dtype: str, seed: int, most: int | None = None
) -> tuple[eo.SweepReport, int]:
    """The sweep's report, and how often it called the reference. It stops at the first failure.

    `most` limits the elements of a tensor.
    """
    operator = kernel.operator
    calls = 0

    def counted(*inputs: Tensor, **scalars: object) -> Tensor:
        nonlocal calls
        calls += 1
        return operator.function(*inputs, **scalars)

    def launch(*inputs: Tensor, **keywords: Tensor) -> None:
        tensors = dict(zip(operator.inputs, inputs, strict=True)) | keywords
        results = kernel.results(inputs, {name: keywords[name] for name in operator.scalars})
        for name, result in zip(operator.outputs, results, strict=True):
            tensors[name].copy_(stored(result, tensors[name].dtype))

    reference = eo.Reference(
        counted,
        name=kernel.name,
        inputs=operator.inputs,
        outputs=operator.outputs,
        scalars=operator.scalars,
        dims=operator.dims,
        prepare=operator.prepare,
    )
    accept = kernel.accept(dtype)
    report = eo.sweep(
        reference,
        launch,
        dtypes=[dtype],
        framework="torch",
        seed=seed,
        accept=accept,
        max_failures=1,
        max_elements=most,
    )
    return report, calls


def all_kernels() -> list[Kernel]:
    for path in sorted(Path(__file__).parent.glob("*.py")):
        if path != Path(__file__):
            importlib.import_module(path.stem)
    return KERNELS


def print_table(totals: collections.Counter[bool], failed: collections.Counter[Any]) -> None:
    print(f"\n| test | faults caught, of {totals[True]} | false alarms, of {totals[False]} |")
    print("| --- | --- | --- |")
    for test in TESTS:
        print(f"| {test} | {failed[test, True]} | {failed[test, False]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, action="append")
    parser.add_argument("--only", default="")
    parser.add_argument("--dtype", action="append")
    parser.add_argument("--reports", action="store_true", help="print each wrong verdict's report")
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    runs = [
        (kernel, dtype, seed)
        for kernel in all_kernels()
        if re.search(arguments.only, f"{kernel.function.__module__}.{kernel.name}")
        for dtype in kernel.dtypes
        if dtype in (arguments.dtype or kernel.dtypes)
        for seed in arguments.seed or [0]
    ]
    totals = collections.Counter(kernel.is_faulty for kernel, _, _ in runs)
    failed: collections.Counter[Any] = collections.Counter()
    for kernel, dtype, seed in runs:
        start = time.process_time()
        report, calls = sweep(kernel, dtype, seed)
        verdicts = [assert_close.passes(kernel, dtype, seed, each) for each in (None, 1e-2)]
        for test, passed in zip(TESTS, [*verdicts, report.passed], strict=True):
            failed[test, kernel.is_faulty] += not passed
        outcome = [["FALSE ALARM", "passed"], ["caught", "MISSED"]][kernel.is_faulty][report.passed]
        print(
            f"{outcome:11} {kernel.name} {dtype} seed {seed}: {report.cases} cases, "
            f"{calls} calls of the reference, {time.process_time() - start:.1f} s",
            flush=True,
        )
        if arguments.reports and report.passed == kernel.is_faulty:
            print(report)
    print_table(totals, failed)


if __name__ == "__main__":
    main()
