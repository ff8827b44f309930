"""The list of kernels that the table scores, and the decorators that add to it.

To add a kernel, write it in one of this folder's modules, or in a new one, which is found by itself:

    CUBE = Operator(lambda x: x**3, {"x": "M N"}, {"out": "M N"}, typical={"M": 8, "N": 512})

    @honest(CUBE)
    def cube_by_products(x: Tensor) -> Tensor:
        return x * x * x

References and kernels take PyTorch tensors and scalars, and return their results. A kernel's floats
are widened to float32 for it, and its results are rounded once, unless it is `native`.
"""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import torch

Tensor: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

ALL_FLOATS = ("float32", "float16", "bfloat16")
SIXTEEN_BITS = ("float16", "bfloat16")


@dataclasses.dataclass(frozen=True)
class Operator:
    """The arguments of an `eo.Reference`, and the sizes at which `assert_close` is tried."""

    function: Callable[..., Any]
    inputs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    typical: Mapping[str, int]
    scalars: Mapping[str, Sequence[Any]] = dataclasses.field(default_factory=dict)
    dims: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    prepare: Callable[..., Any] | None = None


@dataclasses.dataclass(frozen=True)
class Kernel:
    operator: Operator
    function: Callable[..., Any]
    is_faulty: bool
    dtypes: Sequence[str]
    # The kernel gets its tensors in the sweep's dtype, as PyTorch's own operators should.
    native: bool
    # "dtype" if the kernel's steps round to the sweep's dtype, or the name of their type.
    steps: str | None

    @property
    def name(self) -> str:
        return self.function.__name__

    def accept(self, dtype: str) -> str:
        steps = dtype if self.steps == "dtype" else self.steps
        return "rounding" if steps in (None, "float32") else f"rounding:{steps}"

    def results(self, inputs: Sequence[Tensor], scalars: Mapping[str, Any]) -> list[Tensor]:
        """The kernel's results, before they are stored in the outputs."""
        if not self.native:
            inputs = [each.float() if each.is_floating_point() else each for each in inputs]
        return as_list(self.function(*inputs, **scalars))


KERNELS: list[Kernel] = []


def _add_kernel(
    is_faulty: bool,
    operator: Operator,
    dtypes: Sequence[str] = ALL_FLOATS,
    native: bool = False,
    steps: str | None = None,
) -> Callable[[Function], Function]:
    def add(function: Function) -> Function:
        KERNELS.append(Kernel(operator, function, is_faulty, dtypes, native, steps))
        return function

    return add


# An honest kernel must pass in each of its dtypes, and a faulty one must fail in each.
honest = functools.partial(_add_kernel, False)
faulty = functools.partial(_add_kernel, True)


def as_list(results: Tensor) -> list[Tensor]:
    return list(results) if isinstance(results, tuple) else [results]


def stored(result: Tensor, dtype: torch.dtype) -> Tensor:
    """A result as a kernel stores it: rounded to nearest even, and saturated in 8 bits."""
    if not result.is_floating_point() or result.dtype == dtype:
        return result.to(dtype)
    if not dtype.is_floating_point:
        return result.round().clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max).to(dtype)
    if dtype.itemsize == 1:
        result = result.clamp(-torch.finfo(dtype).max, torch.finfo(dtype).max)
    return result.to(dtype)
