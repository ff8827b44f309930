"""The declaration of a reference's tensors, scalars and dimensions. See docs/references.md."""

import dataclasses
import numbers
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._errors import Error
from ._types import DType


@dataclasses.dataclass(frozen=True)
class Arg:
    """A tensor of a fixed dtype, or with values in `range=(low, high)`, both included.

    Without `dtype` it has the sweep's.

    >>> eo.Arg("M 1", dtype="float32", range=(0.5, 2)).shape
    'M 1'
    """

    shape: str
    dtype: DType | None = None
    range: tuple[float, float] | None = None


@dataclasses.dataclass(frozen=True)
class Index:
    """A tensor of indices from 0 to under `below`, which is written like an axis.

    `also` are sentinels, such as -100. With `unique`, no index is in the tensor twice. For an
    output, `ties_in` names the input into whose last axis the indices point. The kernel may then pick
    any of the elements that are equal there.

    >>> eo.Index("M", below="N", also=[-100]).dtype
    'int64'
    """

    shape: str
    below: str | int
    also: Sequence[int] | int = ()
    unique: bool = False
    dtype: DType = "int64"
    ties_in: str | None = None


Tensors: TypeAlias = Mapping[str, str | Arg | Index]
Scalar: TypeAlias = float | str | None
Scalars: TypeAlias = Mapping[str, Iterable[Scalar] | Scalar]
Dims: TypeAlias = Mapping[str, int | Iterable[int]]

_INT64 = range(-(2**63), 2**63)


def _items(mapping: object, what: str) -> list[tuple[str, Any]]:
    if not isinstance(mapping, Mapping) or not all(isinstance(name, str) for name in mapping):
        raise Error(f"{what} is {mapping!r}; it must be a dict whose keys are names")
    return list(mapping.items())


def as_list(values: Any) -> list[Any]:  # noqa: ANN401
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def _integer(value: object, what: str) -> int:
    if not isinstance(value, numbers.Integral) or int(value) not in _INT64:
        raise Error(f"{what} has {value!r}; it must be an integer that fits in 64 bits")
    return operator.index(value)


def _range_of(arg: Arg, name: str) -> tuple[float, float] | None:
    if arg.range is None:
        return None
    ends = as_list(arg.range) if isinstance(arg.range, tuple | list) else []
    if len(ends) != 2 or not all(isinstance(end, numbers.Real) for end in ends):
        raise Error(f"the range of {name} is {arg.range!r}; it must be (low, high)")
    return float(ends[0]), float(ends[1])


def _describe_tensor(name: str, given: object) -> dict[str, Any]:
    arg = Arg(given) if isinstance(given, str) else given
    if not isinstance(arg, Arg | Index) or not isinstance(arg.shape, str):
        raise Error(f'{name} is {given!r}; it must be a shape such as "M N", an Arg or an Index')
    parts = {"name": name, "shape": arg.shape, "dtype": arg.dtype, "range": None, "below": None}
    if isinstance(arg, Arg):
        return parts | {"range": _range_of(arg, name)}
    also = [_integer(each, f"also of {name}") for each in as_list(arg.also)]
    parts |= {"below": str(arg.below), "also": also, "unique": bool(arg.unique)}
    return parts | {"ties_in": arg.ties_in}


def plain_scalar(name: str, value: object) -> Scalar:
    plain = value.item() if isinstance(value, np.generic) else value
    if plain is None or isinstance(plain, bool | float | str):
        return plain
    if isinstance(plain, int):
        return _integer(plain, f"the scalar {name}")
    raise Error(f"the scalar {name} has {value!r}; accepted are numbers, bools, strings and None")


def _describe_sizes(name: str, sizes: object) -> list[int] | tuple[int, int, int]:
    """The sizes themselves, or the first, the last and the step of a range."""
    what = f"dims[{name!r}]"
    if isinstance(sizes, range) and sizes:
        first, last = sorted([sizes[0], sizes[-1]])
        return _integer(first, what), _integer(last, what), _integer(abs(sizes.step), what)
    return [_integer(size, what) for size in as_list(sizes)]


@dataclasses.dataclass(frozen=True)
class Declaration:
    """A signature in the plain values that the extension module reads. It checks their meaning."""

    inputs: list[dict[str, Any]]
    outputs: list[dict[str, Any]]
    scalars: list[tuple[str, list[Scalar]]]
    dims: list[tuple[str, list[int] | tuple[int, int, int]]]
    pass_dims: list[str]


def declare(
    inputs: object, outputs: object, scalars: object, dims: object, pass_dims: list[str]
) -> Declaration:
    return Declaration(
        [_describe_tensor(*item) for item in _items(inputs, "inputs")],
        [_describe_tensor(*item) for item in _items(outputs, "outputs")],
        [
            (name, [plain_scalar(name, value) for value in as_list(values)])
            for name, values in _items({} if scalars is None else scalars, "scalars")
        ],
        [
            (name, _describe_sizes(name, sizes))
            for name, sizes in _items({} if dims is None else dims, "dims")
        ],
        pass_dims,
    )


def in_order(given: object, names: list[str], what: str) -> tuple[Any, ...]:
    """The values of a dict that has exactly these names."""
    items = dict(_items(given, what))
    if items.keys() != set(names):
        raise Error(f"{what} has the names {list(items)}, and the reference's are {names}")
    return tuple(items[name] for name in names)
