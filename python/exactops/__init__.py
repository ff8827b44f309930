"""A bit-exact CPU reference for five accelerator kernels, and tests of a kernel against it.

>>> import numpy as np
>>> import exactops as eo
>>> x = np.array([2, -4], np.float16)
>>> eo.inv(x).tolist()
[0.5, -0.25]
>>> eo.assert_matches("inv", [x], np.reciprocal(x))

PYTEST_DONT_REWRITE keeps pytest from warning if this is imported before it loads our plugin.
"""

from . import _core
from ._checks import GeneratedCase, assert_matches, check, compare, generate, selftest
from ._errors import Error, Unsupported
from ._files import write_suite
from ._operators import atan_grad, backends, eye, eye_diagonal, interleaved_mrope, inv, mul
from ._reference import Reference
from ._reports import Report
from ._signature import Arg, Index
from ._sweep import SweepCase, SweepReport, assert_conforms, cases, sweep

__version__: str = _core.version

__all__ = [
    "Arg",
    "Error",
    "GeneratedCase",
    "Index",
    "Reference",
    "Report",
    "SweepCase",
    "SweepReport",
    "Unsupported",
    "__version__",
    "assert_conforms",
    "assert_matches",
    "atan_grad",
    "backends",
    "cases",
    "check",
    "compare",
    "eye",
    "eye_diagonal",
    "generate",
    "interleaved_mrope",
    "inv",
    "mul",
    "selftest",
    "sweep",
    "write_suite",
]
