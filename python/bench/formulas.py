"""The operators as a user of NumPy, PyTorch or JAX writes them. `xp` is the framework's module."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Tensor: TypeAlias = Any


def formula(
    xp: ModuleType, op: str, sections: tuple[int, ...], columns: int
) -> Callable[..., Tensor]:
    # Each column's plane is found once, and not in each call. It is a float, because torch.compile
    # loads a mask of bools so slowly that its gather takes five times as long.
    turn, place = np.divmod(np.arange(columns if op == "interleaved_mrope" else 0), 3)
    plane = xp.asarray(np.where(turn < np.take(sections, place), place, 0).astype(np.float32))

    def atan_grad(y: Tensor, dy: Tensor) -> Tensor:
        return dy / (y * y + 1)

    def interleaved_mrope(x: Tensor) -> Tensor:
        return xp.where(plane == 1, x[1], xp.where(plane == 2, x[2], x[0]))

    formulas: dict[str, Callable[..., Tensor]] = {
        "mul": xp.multiply,
        "inv": xp.reciprocal,
        "atan_grad": atan_grad,
        "interleaved_mrope": interleaved_mrope,
    }
    return formulas[op]


def numpy_into(op: str, sections: tuple[int, ...]) -> Callable[..., Tensor]:
    """NumPy at its fastest: into `out`, with no temporary."""

    def atan_grad(y: Tensor, dy: Tensor, out: Tensor) -> Tensor:
        np.multiply(y, y, out=out)
        out += 1
        return np.divide(dy, out, out=out)

    def interleaved_mrope(x: Tensor, out: Tensor) -> Tensor:
        out[...] = x[0]
        for plane in (1, 2):
            columns = slice(plane, 3 * sections[plane], 3)
            out[..., columns] = x[plane][..., columns]
        return out

    steps: dict[str, Callable[..., Tensor]] = {
        "mul": np.multiply,
        "inv": np.reciprocal,
        "atan_grad": atan_grad,
        "interleaved_mrope": interleaved_mrope,
    }
    return steps[op]
