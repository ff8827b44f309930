"""A user's own operator, defined by a function. docs/references.md describes its use."""

import dataclasses
import functools
import inspect
import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _tensors
from ._errors import Error
from ._kernels import describe_exception
from ._types import Array, DType, Tensor

_MOST_INPUTS = 16


def _name_of(function: object) -> str:
    if isinstance(function, functools.partial):
        return _name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def _positional_parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Empty if the function has no signature, as most of PyTorch's have not."""
    try:
        # A torch.nn.Module takes *args, and hands them to forward.
        parameters = inspect.signature(getattr(function, "forward", function)).parameters
    except (TypeError, ValueError):
        return []
    return [each for each in parameters.values() if each.kind <= each.POSITIONAL_OR_KEYWORD]


def _count_inputs(function: Callable[..., object], name: str) -> int:
    if isinstance(function, functools.partial) and isinstance(function.func, np.ufunc):
        return function.func.nin - len(function.args)
    if isinstance(function, np.ufunc):
        return function.nin
    required = [each for each in _positional_parameters(function) if each.default is each.empty]
    if not required:
        raise Error(
            f"the reference {name} has no signature that counts its inputs; "
            f"write eo.Reference({name}, inputs=N)"
        )
    return len(required)


@dataclasses.dataclass(frozen=True, init=False)
class Reference:
    """An operator of your own, which stands wherever an operator's name does.

    `function(*inputs)` returns the one output. It gets whole tensors of the caller's framework, on
    the CPU and on the calling thread. A bare function stands for `Reference(function)`.

    - `inputs` is their number, 1 to 16. By default it comes from the signature.
    - With `broadcast`, their shapes may differ. The function gets them already broadcast.
    - If it is not `elementwise`, a sweep needs `shapes`, and the output has the shape it returns.
    - With `widen`, real floats arrive as float64. The result is then rounded once, so that "exact"
      means correctly rounded.
    - `result_dtype` is a dtype, or the index of the input whose dtype the result has. By default
      that is the first.

    >>> subtract = eo.Reference(np.subtract, broadcast=True)
    >>> a, b = np.array([[1], [2]], np.float16), np.array([0.1, 0.2], np.float16)
    >>> eo.check(subtract, [a, b], a - b).passed, eo.check(subtract, [a, b], b - a).passed
    (True, False)
    """

    function: Callable[..., Tensor]
    inputs: int
    broadcast: bool
    elementwise: bool
    widen: bool
    result_dtype: DType
    name: str

    def __init__(
        self,
        function: Callable[..., Tensor],
        inputs: int | None = None,
        broadcast: bool = False,
        elementwise: bool = True,
        widen: bool = True,
        result_dtype: DType | int | None = None,
        name: str | None = None,
    ) -> None:
        if not callable(function):
            raise Error(f"function is {function!r}; a reference is called as function(*inputs)")
        if name is None:
            name = _name_of(function)
        elif not isinstance(name, str):
            raise Error(f"name is {name!r}; it must be a string")
        if inputs is None:
            inputs = _count_inputs(function, name)
        if not isinstance(inputs, int | np.integer) or not 1 <= inputs <= _MOST_INPUTS:
            raise Error(f"the reference {name} has {inputs!r} inputs; accepted are 1 to 16")
        flags = {"broadcast": broadcast, "elementwise": elementwise, "widen": widen}
        for flag, value in flags.items():
            if value not in (True, False):
                raise Error(f"{flag} is {value!r}; it must be True or False")
        vars(self).update(
            flags,
            function=function,
            inputs=operator.index(inputs),
            result_dtype=result_dtype,
            name=name,
        )


# An operator's name, a reference, or the function of one.
Operator: TypeAlias = str | Reference | Callable[..., Tensor]


class ReferenceCaller:
    """A reference, as the extension module calls it for a function with these keywords."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        op = keywords["op"]
        if not isinstance(op, Reference) and not callable(op):
            raise Error(f"op is {op!r}; it must be an operator's name, a Reference or a function")
        self.reference = op if isinstance(op, Reference) else Reference(op)
        for attribute in ("sections", "offset"):
            if keywords.get(attribute) is not None:
                raise Error(
                    f"the reference {self.reference.name} does not take {attribute}; "
                    "bind it in the function and in the kernel"
                )
        # check has no `framework`, and goes by the tensors that it is given.
        torch_tensor = getattr(sys.modules.get("torch"), "Tensor", ())
        has_torch = any(isinstance(each, torch_tensor) for each in keywords.get("inputs", ()))
        framework = keywords.get("framework", "torch" if has_torch else "numpy")
        self._convert = _tensors.converter(framework, None)

    def input_names(self) -> list[str]:
        count = self.reference.inputs
        names = [each.name for each in _positional_parameters(self.reference.function)]
        return (
            names[:count]
            if len(names) >= count
            else list("abcdefghijklmnop"[:count] if count > 1 else "x")
        )

    def call(self, arrays: list[Array]) -> Tensor:
        name = self.reference.name
        try:
            # Hard data overflows on purpose, and a filter may turn NumPy's warnings into errors.
            with np.errstate(all="ignore"):
                result = self.reference.function(*map(self._convert, arrays))
        except Exception as error:
            shapes = ", ".join(f"{each.dtype.name} {list(each.shape)}" for each in arrays)
            raise Error(
                f"the reference {name} raised {describe_exception(error)}, on inputs of {shapes}"
            ) from error
        if not _tensors.is_tensor(result):
            kind = type(result).__name__
            raise Error(f"the reference {name} returned a {kind}; it must return one tensor")
        return result
