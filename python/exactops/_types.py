"""Names for the types of arguments."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# NumPy's arrays and scalars, PyTorch's tensors and whatever has DLPack share no type, and PyTorch
# need not be installed.
Tensor: TypeAlias = Any

# A name, or NumPy's or PyTorch's object.
DType: TypeAlias = Any

# It is called as kernel(*inputs, out=out).
Kernel: TypeAlias = Callable[..., object]

Shape: TypeAlias = Sequence[SupportsIndex] | SupportsIndex | str
Sections: TypeAlias = Iterable[SupportsIndex] | str
Names: TypeAlias = Iterable[str] | str
# A tolerance, or one for each of some outputs' names and dtypes. None is the operator's default.
Accept: TypeAlias = str | Mapping[Any, str] | None
Float64Rule: TypeAlias = Literal["ieee", "kernel"]
Framework: TypeAlias = Literal["numpy", "torch"]
