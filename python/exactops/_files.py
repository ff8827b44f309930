"""A sweep as files, for a device on another machine. docs/suites.md describes them."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from . import _core
from ._kernels import KernelCaller
from ._reference import Operator
from ._sweep import _SELECTING, sweep
from ._types import Accept, DType, Float64Rule, Framework, Kernel, Names, Sections, Shape


def write_suite(
    op: Operator,
    directory: str | os.PathLike[str],
    *,
    dtypes: Iterable[DType] | DType | None = None,
    shapes: Iterable[Shape | Sequence[Shape]] | None = None,
    ids: Names | None = None,
    effort: Literal["smoke", "standard", "deep"] = "standard",
    ranks: Iterable[int] | int | None = None,
    multiple_of: int = 1,
    operands: Names | None = None,
    max_elements: int | None = None,
    data: Literal["hard", "finite", "ordinary"] = "hard",
    accept: Accept = None,
    seed: int = 0,
    format: Literal["npy", "bin", "safetensors"] = "npy",
    guard: int | None = None,
    overwrite: bool = False,
    sections: Sections | None = None,
    offset: int | None = None,
    float64: Float64Rule = "ieee",
    framework: Framework = "numpy",
    backend: str | None = None,
    threads: int = 0,
) -> list[str]:
    """Writes the sweep's contiguous cases, a directory each, and returns their ids.

    `exactops check DIRECTORY` then compares a kernel's outputs with the stored goldens under the tolerance
    `accept`, and needs no Python. For `rounding`, each element's bound is stored.

    `guard` is the number of bytes after the tensor in each prefill, in which a write past the
    output's end shows. By default it is 256 for the format "bin", and otherwise 0. A directory that
    holds an earlier run's outputs is refused, unless `overwrite` is set, which removes them.
    `framework` is that of a reference. The other keywords are `sweep`'s.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     eo.write_suite(np.sqrt, directory, dtypes=["float16"], shapes=[(8,)], format="bin")[0]
    'sqrt.float16.8.contiguous.hard0'
    """
    keywords = dict(locals())
    written, notes = _core.write_suite((sweep.__kwdefaults__ or {}) | keywords)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return written


def write_case(
    op: Operator, kernel: Kernel, case_id: str, directory: str | os.PathLike[str], **options: object
) -> None:
    """Runs the kernel on one case of a sweep, and writes that case with the kernel's outputs.

    The options are `sweep`'s. Those that choose cases are ignored, since the id fixes them.
    """
    keywords: dict[str, Any] = (sweep.__kwdefaults__ or {}) | {"op": op}
    keywords |= {name: value for name, value in options.items() if name not in _SELECTING}
    isolates = bool(keywords["isolate"]) or keywords["timeout"] is not None
    caller = KernelCaller(kernel, keywords["framework"], keywords["device"], isolates=isolates)
    _core.write_case(keywords, caller, case_id, directory)
