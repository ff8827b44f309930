"""Calls a user's kernel on one case of a sweep."""

import os
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _tensors
from ._errors import Error
from ._types import Array, Kernel, Tensor

# A tensor, and the bytes of its whole buffer, with the guards and gaps.
_Placed = tuple[Array, Array]


def _call(kernel: Kernel, tensors: list[Tensor], attributes: dict[str, Any]) -> Tensor | None:
    *inputs, out = tensors
    # The data overflows on purpose, and a filter may turn NumPy's warnings into errors.
    with np.errstate(all="ignore"):
        result = kernel(*inputs, out=out, **attributes)
    # A launch often returns something else: an event, or the compiled kernel.
    return result if result is not out and _tensors.is_tensor(result) else None


def _view_in_torch(array: Array, buffer: Array, moved: Tensor) -> Tensor:
    size = array.itemsize
    offset = array.ctypes.data - buffer.ctypes.data
    elements = moved[: buffer.size - buffer.size % size].view(_tensors.torch_dtype(array.dtype))
    return elements.as_strided(
        array.shape, [step // size for step in array.strides], offset // size
    )


def kernel_caller(
    kernel: Kernel, framework: str, device: object
) -> Callable[[list[_Placed], dict[str, Any]], Tensor | None]:
    """A function of a case's tensors, the output last, and its attributes.

    It leaves what the kernel wrote in the buffers, and gives any other tensor that it returned.
    """
    if not callable(kernel):
        raise Error(f"kernel is {kernel!r}; it must be callable as kernel(*inputs, out=out)")
    convert = _tensors.converter(framework, device)

    def call_numpy(placed: list[_Placed], attributes: dict[str, Any]) -> Tensor | None:
        return _call(kernel, [array for array, _ in placed], attributes)

    def call_torch(placed: list[_Placed], attributes: dict[str, Any]) -> Tensor | None:
        # Whole buffers go to the device and back, so that a stray write there is seen.
        buffers = {id(buffer): buffer for _, buffer in placed}
        moved = {key: convert(buffer) for key, buffer in buffers.items()}
        tensors = [_view_in_torch(array, buffer, moved[id(buffer)]) for array, buffer in placed]
        result = _call(kernel, tensors, attributes)
        for key, buffer in buffers.items():
            if moved[key].data_ptr() != buffer.ctypes.data:
                _tensors.to_torch(buffer).copy_(moved[key])
        return result

    return call_numpy if framework == "numpy" else call_torch


def describe_exception(error: BaseException) -> str:
    """The exception's type and message, and the kernel's own line that led to it."""
    text = "".join(traceback.format_exception_only(error)).strip()
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__package__") != __package__:
            text += f" ({os.path.basename(frame.f_code.co_filename)}:{line})"
            break
    return text.encode(errors="backslashreplace").decode()
