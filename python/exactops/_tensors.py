"""Tensors of any framework as NumPy arrays, and back. Their bits never change on the way.

The extension module calls these functions for whatever it cannot view as it is.
"""

import functools
import importlib
import sys
from collections.abc import Callable

import numpy as np

from . import _core, _dtypes
from ._errors import Error, NotATensor
from ._types import Array, DType, Tensor

# DLPack's kDLCPU, kDLCUDAHost and kDLROCMHost.
_HOST_DEVICES = (1, 3, 11)

_PLAIN_TORCH_TYPES = ("torch.Tensor", "torch.nn.parameter.Parameter")


def _is_instance(value: object, module: str, name: str) -> bool:
    # Only a framework that is already imported can have made the value.
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_torch(value: object) -> bool:
    return _is_instance(value, "torch", "Tensor")


def _is_jax(value: object) -> bool:
    return _is_instance(value, "jax", "Array")


def is_tensor(value: object) -> bool:
    return isinstance(value, np.generic) or hasattr(type(value), "__dlpack__")


def dtype_name(dtype: DType) -> str | None:
    if _is_instance(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch.")
    try:
        # To NumPy, None means float64.
        return None if dtype is None else str(np.dtype(dtype).name)
    except (TypeError, ValueError):
        return None


def _viewable(array: Array) -> Array:
    """The array itself, or a copy if it is byte-swapped or unaligned."""
    array = np.asarray(array)
    if not array.dtype.isnative:
        return array.byteswap().view(array.dtype.newbyteorder("="))
    steps = (stride for stride, size in zip(array.strides, array.shape) if size > 1)
    if not array.flags.aligned or any(step % max(array.itemsize, 1) for step in steps):
        return array.copy()
    return array


@functools.lru_cache
def exchange_api_of(kind: type) -> object:
    """DLPack's C API for PyTorch's own tensors, or None. A subclass may redefine its elements."""
    is_plain = f"{kind.__module__}.{kind.__name__}" in _PLAIN_TORCH_TYPES
    return getattr(kind, "__dlpack_c_exchange_api__", None) if is_plain else None


def _from_torch(tensor: Tensor, name: str) -> Array:
    torch = sys.modules["torch"]
    if tensor.is_meta or tensor.is_quantized or tensor.is_nested or tensor.layout != torch.strided:
        raise Error(f"{name} is a meta, quantized, nested or sparse tensor; it must be a dense one")
    # Each of these returns the same memory where it has nothing to do.
    host = tensor.detach().cpu().resolve_conj().resolve_neg()
    # The DLPack of PyTorch 2.1 has no bool, and only recent versions have fp8.
    dtype = dtype_name(host.dtype)
    as_bytes = dtype in ("bool", *_dtypes.FP8)
    # Tensor.numpy() lacks bfloat16, and would forbid resizing the caller's tensor ever after.
    capsule = torch.utils.dlpack.to_dlpack(host.view(torch.uint8) if as_bytes else host)
    array = _viewable(_core.from_dlpack(capsule, name))
    return array.view(np.dtype(dtype)) if as_bytes else array


def _from_dlpack(tensor: Tensor, name: str, writing: bool) -> Array:
    on_host = tensor.__dlpack_device__()[0] in _HOST_DEVICES
    if writing and not on_host:
        raise Error(f"{name} is on a device; only PyTorch's tensors can be written there")
    request: dict[str, object] = {} if on_host else {"dl_device": (1, 0)}
    if writing:
        # Otherwise the producer is free to give a copy, and the result would be lost in it.
        request["copy"] = False
    try:
        try:
            capsule = tensor.__dlpack__(max_version=(1, 0), **request)
        except TypeError:
            # The protocol's way to tell a producer from before DLPack 1.0. Such a one never copies,
            # so from a device we need its own copy: NumPy's protocol for that, or CuPy's `get`.
            to_host = getattr(tensor, "get", None) or getattr(tensor, "__array__", None)
            if to_host and not on_host:
                return _viewable(to_host())
            capsule = tensor.__dlpack__()
    except BufferError as error:
        purpose = "written in place" if writing else "read"
        raise Error(f"{name} cannot be {purpose} through DLPack: {error}") from error
    return _viewable(_core.from_dlpack(capsule, name))


def _refuse(value: object, name: str) -> NotATensor:
    kind = type(value).__name__
    if isinstance(value, bool | int | float | complex):
        dtype = {"bool": "bool_", "int": "int32", "complex": "complex64"}.get(kind, "float32")
        return NotATensor(
            f"{name} is a Python {kind}, which has no dtype; write np.{dtype}({value!r}) or "
            f"torch.tensor({value!r}, dtype=...), with the dtype that the kernel gets"
        )
    advice = f"; write np.array({name}, dtype=...)" if isinstance(value, list | tuple) else ""
    return NotATensor(
        f"{name} is of type {kind}; accepted are NumPy's arrays and scalars, PyTorch's tensors, "
        f"and anything with __dlpack__{advice}"
    )


def readable(tensor: Tensor, name: str) -> Array:
    """The tensor's elements on the CPU, without a copy where that is possible."""
    if isinstance(tensor, np.ndarray | np.generic):
        return _viewable(np.asarray(tensor))
    if _is_torch(tensor):
        return _from_torch(tensor, name)
    if _is_jax(tensor):
        # DLPack cannot gather an array that is sharded. On the CPU this copies nothing.
        return _viewable(np.asarray(tensor))
    if is_tensor(tensor):
        return _from_dlpack(tensor, name, writing=False)
    raise _refuse(tensor, name)


def writable(out: Tensor, name: str) -> Array:
    """As `readable`. If it had to copy, `write_back` completes the writing."""
    if isinstance(out, np.ndarray):
        is_writable = out.flags.writeable
        array = _viewable(out)
    elif is_tensor(out) and not (isinstance(out, np.generic) or _is_torch(out) or _is_jax(out)):
        array = _from_dlpack(out, name, writing=True)
        is_writable = array.flags.writeable
        if array.flags.owndata and array.size != 0:
            raise Error(f"{name} is not aligned for its elements")
    else:
        is_writable = _is_torch(out)
        array = readable(out, name)
    if not is_writable:
        raise Error(f"{name} is read-only; pass a tensor that can be written, or none")
    return array


def mark_changed(out: Tensor) -> None:
    """Autograd must know that a tensor which it saved has changed."""
    if not out.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(out)


def write_back(out: Tensor, array: Array) -> None:
    if _is_torch(out):
        if array.ctypes.data != out.data_ptr():
            out.detach().copy_(to_torch(array))
        else:
            mark_changed(out)
    elif isinstance(out, np.ndarray) and not np.may_share_memory(out, array):
        stored = array if out.dtype.isnative else array.byteswap()
        bits = f"u{array.itemsize}"
        np.asarray(out).view(bits)[...] = stored.view(bits)


@functools.cache
def torch_dtype(dtype: DType) -> DType:
    return getattr(sys.modules["torch"], _dtypes.name_of(dtype))


def to_numpy(array: Array) -> Array:
    """The array itself, unless NumPy lacks its dtype."""
    if array.dtype.names:
        _dtypes.require_complex32()
    return array


def to_torch(array: Array) -> Tensor:
    torch = sys.modules["torch"]
    if array.dtype.isbuiltin == 1:
        return torch.from_numpy(array)
    # from_numpy lacks the dtypes of ml_dtypes, so those travel as integers.
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(torch_dtype(array.dtype))


def like(first: Tensor, array: Array) -> Tensor:
    """A new array as a tensor of `first`'s framework and device, or else as it is."""
    if _is_torch(first):
        return to_torch(array) if first.is_cpu else to_torch(array).to(first.device)
    if _is_jax(first):
        jax = sys.modules["jax"]
        # Where JAX would narrow the dtype, the result stays NumPy's.
        if (
            _dtypes.name_of(array.dtype) != "complex32"
            and jax.dtypes.canonicalize_dtype(array.dtype) == array.dtype
        ):
            return jax.device_put(array, min(first.devices(), key=lambda device: device.id))
    return to_numpy(array)


def converter(framework: str, device: object) -> Callable[[Array], Tensor]:
    """A function that gives an array to the framework, on the device."""
    if framework == "numpy":
        if device is not None and str(device) != "cpu":
            raise Error(f"device is {device!r}, which needs framework='torch'")
        return to_numpy
    if framework != "torch":
        raise Error(f"framework is {framework!r}; accepted are numpy and torch")
    torch = importlib.import_module("torch")
    try:
        target = torch.empty(0, device="cpu" if device is None else device).device
    except Exception as error:
        raise Error(f"device is {device!r}, which PyTorch cannot use: {error}") from error
    return lambda array: to_torch(array).to(target)
