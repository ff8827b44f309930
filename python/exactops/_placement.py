"""Gives a case's tensors to the kernel's framework and device, with their guards, and back."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any

from . import _tensors
from ._errors import Error
from ._types import Array, Tensor

# A tensor of a case; all bytes of its allocation, with the guards and gaps; and the byte at which an
# allocator would have started its storage. One array or buffer may stand for several tensors.
Placed = tuple[Array, Array, int]

_Placer = Callable[[list[Placed]], contextlib.AbstractContextManager[list[Tensor]]]


def _view_in_torch(torch: Any, placed: Placed, moved: Tensor) -> Tensor:  # noqa: ANN401
    array, buffer, start = placed
    size = array.itemsize
    # The guard before the tensor lies outside its storage, since many launchers pass the storage's
    # address. Only the layouts that are about offsets have one.
    storage = moved.untyped_storage()[start:]
    offset = (array.ctypes.data - buffer.ctypes.data - start) // size if array.size else 0
    tensor = torch.empty(0, dtype=_tensors.torch_dtype(array.dtype), device=moved.device)
    return tensor.set_(storage, offset, array.shape, [step // size for step in array.strides])


@contextlib.contextmanager
def _synchronised(torch: Any, device: Any) -> Iterator[None]:  # noqa: ANN401
    """Makes the device current, and waits for all of its streams before and after."""
    module = None if device.type == "cpu" else getattr(torch, device.type, None)
    synchronize = getattr(module, "synchronize", lambda: None)
    with (
        module.device(device) if module and hasattr(module, "device") else contextlib.nullcontext()
    ):
        synchronize()
        yield
        synchronize()


def _require_unopened(torch: Any, device: object) -> None:  # noqa: ANN401
    try:
        kind = torch.device("cpu" if device is None else device).type
    except (RuntimeError, TypeError) as error:
        raise Error(f"device is {device!r}, which PyTorch cannot use: {error}") from error
    if kind != "cpu" and getattr(getattr(torch, kind, None), "is_initialized", bool)():
        raise Error(
            f"isolate and timeout cannot work: this process has already opened the device {kind}, "
            "and a child process cannot use it then. Run this sweep first, or in a process of its own"
        )


def placer(framework: str, device: object, isolates: bool) -> _Placer:
    """A context manager that gives the kernel's tensors, and copies its writes back at the end."""
    make_converter = functools.cache(lambda: _tensors.converter(framework, device))
    # Making the converter opens the device, which an isolated kernel's process must do itself.
    if isolates and framework == "torch":
        _require_unopened(importlib.import_module("torch"), device)
    else:
        make_converter()
    if framework == "numpy":
        return lambda placed: contextlib.nullcontext([array for array, _, _ in placed])
    torch = importlib.import_module("torch")

    @contextlib.contextmanager
    def in_torch(placed: list[Placed]) -> Iterator[list[Tensor]]:
        # Whole buffers go to the device and back, so that a stray write there is seen.
        buffers = {id(buffer): buffer for _, buffer, _ in placed}
        moved = {key: make_converter()(buffer) for key, buffer in buffers.items()}
        views = {id(each[0]): _view_in_torch(torch, each, moved[id(each[1])]) for each in placed}
        with _synchronised(torch, next(iter(moved.values())).device):
            yield [views[id(array)] for array, _, _ in placed]
        for key, buffer in buffers.items():
            if moved[key].data_ptr() != buffer.ctypes.data:
                _tensors.to_torch(buffer).copy_(moved[key])

    return in_torch
