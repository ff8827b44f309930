"""The usual test of a kernel: normal data of one shape, and `torch.testing.assert_close`."""

import math
from collections.abc import Mapping

import torch
from catalogue import Kernel, Operator, Tensor, as_list, stored

import exactops as eo


def length_of(axis: str, sizes: Mapping[str, int]) -> int:
    total = 0
    for term in axis.replace("-", "+-1*").split("+"):
        total += math.prod(sizes.get(factor) or int(factor) for factor in term.split("*"))
    return total


def as_arg(argument: object) -> eo.Arg | eo.Index:
    return argument if isinstance(argument, eo.Arg | eo.Index) else eo.Arg(str(argument))


def normal_inputs(operator: Operator, dtype: str, seed: int) -> list[Tensor]:
    torch.manual_seed(seed)
    inputs = {}
    for name, argument in operator.inputs.items():
        arg = as_arg(argument)
        shape = [length_of(axis, operator.typical) for axis in arg.shape.split()]
        if isinstance(arg, eo.Index):
            below = length_of(str(arg.below), operator.typical)
            count = math.prod(shape)
            values = torch.randperm(below)[:count] if arg.unique else torch.randint(below, (count,))
        else:
            values = torch.empty(shape).uniform_(*arg.range) if arg.range else torch.randn(shape)
        inputs[name] = stored(values.reshape(shape), getattr(torch, str(arg.dtype or dtype)))
    if operator.prepare:
        inputs.update(operator.prepare(**inputs))
    return list(inputs.values())


def passes(kernel: Kernel, dtype: str, seed: int, tolerance: float | None) -> bool:
    """The expected outputs are the reference's in float64, rounded once."""
    operator = kernel.operator
    inputs = normal_inputs(operator, dtype, seed)
    scalars = {name: values[0] for name, values in operator.scalars.items()}
    wide = [each.double() if each.is_floating_point() else each for each in inputs]
    expected = as_list(operator.function(*wide, **scalars))
    actual = kernel.results(inputs, scalars)
    for argument, right, got in zip(operator.outputs.values(), expected, actual, strict=True):
        target = getattr(torch, str(as_arg(argument).dtype or dtype))
        pair = [stored(each, target) for each in (got, right)]
        if tolerance is not None and target.itemsize == 1:
            # assert_close takes no tolerance for fp8.
            pair = [each.float() for each in pair]
        try:
            torch.testing.assert_close(*pair, rtol=tolerance, atol=tolerance)
        except AssertionError:
            return False
    return True
