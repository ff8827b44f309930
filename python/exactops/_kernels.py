"""Calls a user's kernel on one case of a sweep, and says how the call ended."""

import os
import sys
import traceback
import types
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _tensors
from ._errors import Error, Unsupported
from ._fork import Forker, device_lost_in_fork, is_device_lost_in_fork
from ._placement import CannotPlace, Placed, placer, placing
from ._torch_compile import always_compiling
from ._types import Kernel, Tensor

# How a reason starts if the kernel declined the case with pytest.skip or unittest's SkipTest.
SKIPPED = "skipped: "

# "returned" with the tensor that stands for each output; or "declined", "threw" or "cannot call" with
# a message. The last is no fault of the kernel, and ends the sweep.
_Ending = tuple[str, Any]
# An output's name, whether it is in place, and the sizes of the blocks to poison for it.
_Output = tuple[str, bool, list[int]]


def _launch(kernel: Kernel, inputs: list[Tensor], keywords: dict[str, Any]) -> object:
    return kernel(*inputs, **keywords)


def _launcher(case_id: str) -> Callable[..., object]:
    """`_launch` under the case's name.

    pytest swallows stderr when a kernel crashes, and shows only the Python frames.
    """
    return types.FunctionType(_launch.__code__.replace(co_name=f"the case {case_id}"), globals())


def _address(tensor: Tensor) -> int | None:
    if isinstance(tensor, np.ndarray):
        return int(tensor.ctypes.data)
    return int(tensor.data_ptr()) if hasattr(tensor, "data_ptr") else None


def _output_of(result: object, out: Tensor, address: int | None) -> Tensor | None:
    """The tensor that holds the kernel's results, or None if that is `out` where it was given."""

    def fits(tensor: Tensor) -> bool:
        return bool(tuple(tensor.shape) == tuple(out.shape) and tensor.dtype == out.dtype)

    if isinstance(result, tuple | list) and len(result) == 1 and _tensors.is_tensor(result[0]):
        result = result[0] if fits(result[0]) else None
    # A launch often returns something else: an event, or the compiled kernel.
    if not _tensors.is_tensor(result):
        result = out
    is_in_place = address is not None and _address(result) == address
    return None if is_in_place and (result is out or not fits(result)) else result


def _outputs_of(
    result: object, outputs: list[Tensor], addresses: list[int | None]
) -> list[Tensor | None]:
    """`_output_of` for each output. It has another length if the kernel returned only some."""
    if len(outputs) == 1:
        return [_output_of(result, outputs[0], addresses[0])]
    parts = list(result) if isinstance(result, tuple | list) else [result]
    if len(parts) == len(outputs):
        return list(map(_output_of, parts, outputs, addresses))
    # A launcher may hand back one of the tensors that it has written.
    tensors = [part for part in parts if _tensors.is_tensor(part)]
    if all(_address(each) in addresses for each in tensors):
        return list(map(_output_of, outputs, outputs, addresses))
    return parts


def describe_exception(error: BaseException) -> str:
    """The exception's type and message, and the kernel's own line that led to it."""
    text = "".join(traceback.format_exception_only(error)).strip()
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__package__") != __package__:
            text += f" ({os.path.basename(frame.f_code.co_filename)}:{line})"
            break
    return _encodable(text)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def skip_again(reason: str) -> None:
    """Skips the running test, as the kernel asked to in every case."""
    pytest = sys.modules.get("pytest")
    raise (pytest.skip.Exception if pytest else unittest.SkipTest)(reason.removeprefix(SKIPPED))


def _skip_types() -> tuple[type[BaseException], ...]:
    pytest = sys.modules.get("pytest")
    return (unittest.SkipTest, pytest.skip.Exception) if pytest else (unittest.SkipTest,)


def _poison(out: Tensor, sizes: list[int], byte: int) -> None:
    """Allocates, fills and frees blocks of these sizes, with the allocator that `out` would use.

    A kernel that returns `empty_like(out)` then gets one of them, and not a freed tensor that still
    holds the answer.
    """
    if isinstance(out, np.ndarray):
        # NumPy caches only small blocks. Others come from the heap, which is already poisoned.
        blocks = [np.full(size, byte, np.uint8) for size in sizes if size <= 1024]
    else:
        uint8 = sys.modules["torch"].uint8
        blocks = [out.new_full((size,), byte, dtype=uint8) for size in sizes]
    blocks.clear()


class KernelCaller:
    """What the extension module needs of a Python kernel."""

    def __init__(self, kernel: Kernel, framework: str, device: object, isolates: bool) -> None:
        if not callable(kernel):
            raise Error(f"kernel is {kernel!r}; it must be callable as kernel(*inputs, out=out)")
        self._kernel = kernel
        self._place = placer(framework, device, isolates)
        self._forker = Forker()
        self.fork = self._forker.fork
        # The extension module sets this if the sweep is interrupted.
        self.findings_so_far = ""

    def call(
        self,
        case_id: str,
        placed: list[Placed],
        described: list[_Output],
        attributes: dict[str, Any],
        poison_byte: int,
    ) -> _Ending:
        """Calls the kernel on a case's tensors, the outputs last. Its writes stay in the buffers."""
        launch, is_child = _launcher(case_id), self._forker.is_child
        try:
            # The data overflows on purpose, and a filter may turn NumPy's warnings into errors.
            with self._place(placed) as tensors, np.errstate(all="ignore"):
                inputs, outputs = tensors[: -len(described)], tensors[-len(described) :]
                addresses = list(map(_address, outputs))
                keywords = dict(attributes)
                with always_compiling():
                    for out, (name, is_in_place, poison_sizes) in zip(outputs, described):
                        if not is_in_place:
                            keywords[name] = out
                        with placing():
                            _poison(out, poison_sizes, poison_byte)
                    result = launch(self._kernel, inputs, keywords)
            return "returned", _outputs_of(result, outputs, addresses)
        except CannotPlace as error:
            return "cannot call", _encodable(f"sweep: the case {case_id} cannot run: {error}")
        except Unsupported as reason:
            return "declined", _encodable(str(reason))
        except _skip_types() as reason:
            return "declined", _encodable(SKIPPED + str(reason))
        except SystemExit as request:
            if is_child:
                self._forker.flush_files()
                os._exit(request.code if isinstance(request.code, int) else int(bool(request.code)))
            raise
        # pytest.fail and asyncio's CancelledError are not derived from Exception.
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not is_child:
                raise
            if is_child and is_device_lost_in_fork(error):
                return "cannot call", f"sweep: {device_lost_in_fork(describe_exception(error))}"
            return "threw", describe_exception(error)
        finally:
            if is_child:
                self._forker.flush_files()
