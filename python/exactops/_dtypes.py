"""The NumPy dtypes that hold ours, of which ml_dtypes brings bfloat16, complex32 and fp8."""

from typing import Any

import ml_dtypes
import numpy as np

from ._errors import Error

FP8 = ("float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz")

HAS_COMPLEX32 = hasattr(ml_dtypes, "complex32")

# Where ml_dtypes lacks complex32, PyTorch's tensors of it pass through the package as these records.
_COMPLEX32_STAND_IN = np.dtype([("real", "f2"), ("imag", "f2")], align=True)


def numpy_dtype(name: str) -> np.dtype[Any]:
    return _COMPLEX32_STAND_IN if name == "complex32" and not HAS_COMPLEX32 else np.dtype(name)


def name_of(dtype: np.dtype[Any]) -> str:
    return "complex32" if dtype == _COMPLEX32_STAND_IN else dtype.name


def require_complex32() -> None:
    if not HAS_COMPLEX32:
        raise Error(
            f"NumPy has no complex32 with ml_dtypes {ml_dtypes.__version__}; upgrade to ml_dtypes "
            "0.6 or later, which needs NumPy 2, or use PyTorch's tensors"
        )
