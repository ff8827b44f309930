"""A sweep as files, for a device on another machine. docs/suites.md describes them."""

import os
import warnings
from collections.abc import Iterable, Sequence
from typing import Literal

from . import _core
from ._reference import Operator
from ._sweep import sweep
from ._types import DType, Float64Rule, Framework, Names, Sections, Shape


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

    `exactops check DIRECTORY` then compares a kernel's outputs with the stored goldens, and needs
    no Python. `guard` is the number of bytes after the tensor in prefill.bin, in which a write past
    the output's end shows. By default it is 256 for the format "bin", and otherwise 0. A directory
    that holds an earlier run's actual.* is refused, unless `overwrite` is set, which removes those
    outputs. `framework` is that of a reference. The other keywords are `sweep`'s.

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
