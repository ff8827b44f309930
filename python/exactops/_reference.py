"""A user's own operator, defined by a function. docs/references.md describes its use."""

import dataclasses
import functools
import inspect
import operator
import string
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from . import _core, _signature, _tensors
from ._errors import Error
from ._kernels import describe_exception
from ._signature import Dims, Scalar, Scalars, Tensors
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


def _input_count(function: Callable[..., object], given: object, name: str) -> int:
    count = _count_inputs(function, name) if given is None else given
    if not isinstance(count, int | np.integer) or not 1 <= count <= _MOST_INPUTS:
        raise Error(f"the reference {name} has {count!r} inputs; accepted are 1 to {_MOST_INPUTS}")
    return operator.index(count)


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

    If `inputs` is a dict, the reference has a signature, and a sweep finds its shapes by itself. The
    function is called as `function(*inputs, **scalars)`, and returns its outputs in their order.

    - `inputs` and `outputs` give each name a shape such as "T H 2*D", an `Arg` or an `Index`. An
      output with an input's name is written in place.
    - `scalars` gives each name the values to try.
    - `dims` gives a dimension the sizes that it may take: an int, a list or a range.
    - `pass_dims` are dimensions whose sizes the function and the kernel get as further scalars.
    - `prepare` gets the generated inputs as keywords, and returns a dict of those that it replaces.

    >>> scaled_sum = eo.Reference(
    ...     lambda x, scale: x.sum(-1) * scale,
    ...     inputs={"x": "M N"}, outputs={"out": "M"}, scalars={"scale": [0.5, 2.0]})
    >>> x = np.ones((2, 3), np.float32)
    >>> eo.check(scaled_sum, [x], x.sum(-1) / 2, scalars={"scale": 0.5}).passed
    True
    """

    function: Callable[..., Tensor]
    inputs: int | Tensors
    broadcast: bool
    elementwise: bool
    widen: bool
    result_dtype: DType
    name: str
    outputs: Tensors | None
    scalars: Scalars | None
    dims: Dims | None
    prepare: Callable[..., Mapping[str, Tensor] | None] | None
    pass_dims: Sequence[str] | None
    _declaration: _signature.Declaration | None = dataclasses.field(
        init=False, repr=False, compare=False
    )

    def __init__(
        self,
        function: Callable[..., Tensor],
        inputs: int | Tensors | None = None,
        broadcast: bool = False,
        elementwise: bool = True,
        widen: bool = True,
        result_dtype: DType | int | None = None,
        name: str | None = None,
        *,
        outputs: Tensors | None = None,
        scalars: Scalars | None = None,
        dims: Dims | None = None,
        prepare: Callable[..., Mapping[str, Tensor] | None] | None = None,
        pass_dims: Iterable[str] | str | None = None,
    ) -> None:
        if not callable(function):
            raise Error(f"function is {function!r}; a reference is called as function(*inputs)")
        if name is None:
            name = _name_of(function)
        elif not isinstance(name, str):
            raise Error(f"name is {name!r}; it must be a string")
        passed = [] if pass_dims is None else _signature.as_list(pass_dims)
        declared: dict[str, object] = {"outputs": outputs, "scalars": scalars, "dims": dims}
        declared |= {"prepare": prepare, "pass_dims": passed or None}
        declaration = None
        if isinstance(inputs, Mapping):
            declaration = _signature.declare(inputs, outputs, scalars, dims, passed)
            elementwise = False
        elif given := [key for key, value in declared.items() if value is not None]:
            raise Error(f"the reference {name} has {given[0]}, so inputs must be a dict of shapes")
        else:
            inputs = _input_count(function, inputs, name)
        if prepare is not None and not callable(prepare):
            raise Error(f"prepare is {prepare!r}; it is called as prepare(**inputs)")
        flags = {"broadcast": broadcast, "elementwise": elementwise, "widen": widen}
        for flag, value in flags.items():
            if value not in (True, False):
                raise Error(f"{flag} is {value!r}; it must be True or False")
        vars(self).update(
            flags | declared,
            function=function,
            inputs=inputs,
            result_dtype=result_dtype,
            name=name,
            _declaration=declaration,
        )
        if declaration:
            _core.validate_reference(self)

    def __hash__(self) -> int:
        return hash((self.function, self.name))

    def _input_names(self) -> list[str]:
        if isinstance(self.inputs, Mapping):
            return list(self.inputs)
        count = self.inputs
        names = [each.name for each in _positional_parameters(self.function)]
        if len(names) >= count:
            return names[:count]
        return list(string.ascii_lowercase[:count] if count > 1 else "x")


# An operator's name, a reference, or the function of one.
Operator: TypeAlias = str | Reference | Callable[..., Tensor]


def arguments_of_check(
    op: Operator, inputs: object, actual: object, scalars: object
) -> dict[str, tuple[Any, ...]]:
    """`check`'s inputs, outputs and scalars, each as a tuple in the operator's order."""

    def as_tuple(given: object) -> tuple[Any, ...]:
        # Iterating over a lone tensor would take its rows for the tensors.
        if _tensors.is_tensor(given) or not isinstance(given, Iterable):
            return (given,)
        return tuple(given)

    if not isinstance(op, Reference) or op.outputs is None:
        if scalars is not None:
            raise Error("scalars are only for a reference with a signature")
        return {"inputs": as_tuple(inputs), "actual": (actual,), "scalars": ()}
    if isinstance(inputs, Mapping):
        inputs = _signature.in_order(inputs, op._input_names(), "inputs")
    if isinstance(actual, Mapping):
        actual = _signature.in_order(actual, list(op.outputs), "actual")
    names = list(op.scalars or {})
    if isinstance(scalars, Mapping):
        # `generate` gives these too, though they follow from the tensors.
        scalars = {key: each for key, each in scalars.items() if key not in (op.pass_dims or ())}
    values = () if scalars is None else _signature.in_order(scalars, names, "scalars")
    plain = tuple(map(_signature.plain_scalar, names, values))
    return {"inputs": as_tuple(inputs), "actual": as_tuple(actual), "scalars": plain}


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

    def _run(self, work: Callable[[], object], who: str, arrays: list[Array]) -> object:
        try:
            # Hard data overflows on purpose, and a filter may turn NumPy's warnings into errors.
            with np.errstate(all="ignore"):
                return work()
        except Exception as error:
            shapes = ", ".join(f"{each.dtype.name} {list(each.shape)}" for each in arrays)
            raise Error(
                f"{who} raised {describe_exception(error)}, on inputs of {shapes}"
            ) from error

    def call(self, arrays: list[Array], scalars: list[Scalar]) -> list[Tensor]:
        """The function's results, one for each output."""
        reference, who = self.reference, f"the reference {self.reference.name}"
        keywords = dict(zip([*(reference.scalars or ()), *(reference.pass_dims or ())], scalars))
        result = self._run(
            lambda: reference.function(*map(self._convert, arrays), **keywords), who, arrays
        )
        is_sequence = reference.outputs is not None and isinstance(result, tuple | list)
        results = list(cast(Iterable[Tensor], result)) if is_sequence else [result]
        names = list(reference.outputs or ["out"])
        if len(results) == len(names) and all(map(_tensors.is_tensor, results)):
            return results
        kinds = ", ".join(type(each).__name__ for each in results)
        returned = f"({kinds})" if is_sequence else f"a {kinds}"
        wanted = "one tensor" if len(names) == 1 else f"a tuple of tensors: {', '.join(names)}"
        raise Error(f"{who} returned {returned}; it must return {wanted}")

    def prepare(self, arrays: list[Array], _scalars: list[Scalar]) -> list[Tensor]:
        """All inputs, with those that the reference's `prepare` changes or replaces."""
        who = f"the prepare of the reference {self.reference.name}"
        inputs = dict(zip(self.reference._input_names(), map(self._convert, arrays)))
        prepare = cast(Callable[..., object], self.reference.prepare)
        replaced = self._run(lambda: prepare(**inputs), who, arrays)
        if not isinstance(replaced, Mapping | None):
            raise Error(f"{who} returned a {type(replaced).__name__}; it must return a dict")
        for name, tensor in (replaced or {}).items():
            if name not in inputs or not _tensors.is_tensor(tensor):
                raise Error(
                    f"{who} returned a {type(tensor).__name__} for {name!r}; it must return "
                    f"tensors for some of {', '.join(inputs)}"
                )
            inputs[name] = tensor
        return list(inputs.values())
