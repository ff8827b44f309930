"""Gives a case's tensors to the kernel's framework and device, with their guards, and back."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any

from . import _tensors
from ._errors import Error
from ._fork import device_lost_in_fork, is_device_lost_in_fork
from ._types import Array, Tensor

# A tensor of a case; all bytes of its allocation, with the guards and gaps; the byte at which an
# allocator would have started its storage; and the parts of the allocation that are in use, which
# leave out the gaps between far rows. One array or buffer may stand for several tensors.
Placed = tuple[Array, Array, int, list[slice]]

_Placer = Callable[[list[Placed]], contextlib.AbstractContextManager[list[Tensor]]]


class CannotPlace(Exception):
    """A case's tensors cannot be put on the device, through no fault of the kernel."""


@contextlib.contextmanager
def placing() -> Iterator[None]:
    """Turns the errors of our own allocations and copies into `CannotPlace`.

    Other errors of a device pass through, since a kernel's earlier fault may have caused them.
    """
    try:
        yield
    except (Error, TypeError) as error:
        # MPS raises a TypeError for a dtype that it lacks.
        cause = error.__cause__
        is_lost = cause is not None and is_device_lost_in_fork(cause)
        raise CannotPlace(device_lost_in_fork(str(cause)) if is_lost else error) from error
    except (MemoryError, RuntimeError) as error:
        says_so = "out of memory" in str(error) or "allocate memory" in str(error)
        if not says_so and not isinstance(error, MemoryError):
            raise
        raise CannotPlace(
            f"there is too little memory for its tensors ({error}). Lower max_elements, or leave "
            "out the layout far, whose rows lie gigabytes apart"
        ) from error


def _can_slice_storage(torch: Any, device: Any) -> bool:  # noqa: ANN401
    """On MPS a storage's address is a handle. Before 2.3, a slice of an NPU's is no NPU storage."""
    kind = device.type
    return kind in ("cpu", "cuda") or (kind != "mps" and bool(torch.__version__ >= (2, 3)))


def _view_in_torch(torch: Any, placed: Placed, moved: Tensor) -> Tensor:  # noqa: ANN401
    array, buffer, start, _ = placed
    size = array.itemsize
    storage = moved.untyped_storage()
    # Many launchers pass the storage's address. So where we can, we keep the guard before the tensor
    # outside its storage, and only the layouts that are about offsets have a storage offset.
    if _can_slice_storage(torch, moved.device):
        storage = storage[start:]
    else:
        start = 0
    offset = (array.ctypes.data - buffer.ctypes.data - start) // size if array.size else 0
    tensor = torch.empty(0, dtype=_tensors.torch_dtype(array.dtype), device=moved.device)
    return tensor.set_(storage, offset, array.shape, [step // size for step in array.strides])


def _to_device(convert: Callable[[Array], Tensor], buffer: Array, used: list[slice]) -> Tensor:
    first = convert(buffer[:1])
    if first.data_ptr() == buffer.ctypes.data:
        return convert(buffer)
    moved = first.new_empty(buffer.size)
    for part in used:
        moved[part].copy_(_tensors.to_torch(buffer[part]))
    return moved


def _to_host(moved: Tensor, buffer: Array, used: list[slice]) -> None:
    if moved.data_ptr() != buffer.ctypes.data:
        for part in used:
            _tensors.to_torch(buffer[part]).copy_(moved[part])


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
        raise Error(device_lost_in_fork(f"this process has already opened the device {kind}"))


def placer(framework: str, device: object, isolates: bool) -> _Placer:
    """A context manager that gives the kernel's tensors, and copies its writes back at the end."""
    make_converter = functools.cache(lambda: _tensors.converter(framework, device))
    # Making the converter opens the device, which an isolated kernel's process must do itself.
    if isolates and framework == "torch":
        _require_unopened(importlib.import_module("torch"), device)
    else:
        make_converter()
    if framework == "numpy":
        return lambda placed: contextlib.nullcontext([array for array, *_ in placed])
    torch = importlib.import_module("torch")

    @contextlib.contextmanager
    def in_torch(placed: list[Placed]) -> Iterator[list[Tensor]]:
        # The guards go to the device and back too, so that a stray write there is seen.
        buffers = {id(buffer): (buffer, used) for _, buffer, _, used in placed}
        with placing():
            moved = {key: _to_device(make_converter(), *each) for key, each in buffers.items()}
            views = {id(one[0]): _view_in_torch(torch, one, moved[id(one[1])]) for one in placed}
        with _synchronised(torch, next(iter(moved.values())).device):
            yield [views[id(array)] for array, *_ in placed]
        for key, each in buffers.items():
            _to_host(moved[key], *each)

    return in_torch
