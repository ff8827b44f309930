"""The operators. docs/operators/ has the rule of each."""

from typing import SupportsIndex

from . import _core
from ._types import DType, Float64Rule, Sections, Shape, Tensor


def backends() -> list[str]:
    """The backends that run on this processor, from `scalar` to the fastest.

    All give the same bits. An operator's `backend` is one of these names.

    >>> eo.backends()[0]
    'scalar'
    """
    return _core.backends()


def mul(
    a: Tensor,
    b: Tensor,
    *,
    out: Tensor | None = None,
    backend: str | None = None,
    threads: int = 0,
    float64: Float64Rule = "ieee",
) -> Tensor:
    """a * b, broadcast as in NumPy.

    The dtypes are the same, or any two of float16, bfloat16 and float32, which give float32.
    The result is `out`, which may overlap the inputs in any way, or else a new tensor in the
    framework of `a`. `threads` is an upper bound, and 0 is automatic.

    >>> eo.mul(np.array([0.5, 3], np.float16), np.float32(100000))
    array([ 50000., 300000.], dtype=float32)

    Doubles are multiplied as IEEE 754 says. `float64="kernel"` selects the Ascend 950's routine:

    >>> a, b = np.float64(-1), np.float64(0)
    >>> float(eo.mul(a, b)), float(eo.mul(a, b, float64="kernel"))
    (-0.0, 0.0)
    """
    return _core.mul(a, b, out, backend, threads, float64)


def inv(
    x: Tensor, *, out: Tensor | None = None, backend: str | None = None, threads: int = 0
) -> Tensor:
    """1 / x, for float32, float16, bfloat16 and int32. The keywords are as in `mul`.

    >>> eo.inv(np.array([-1, 0, 1, 2], np.int32)).tolist()
    [-1, 0, 1, 0]
    """
    return _core.inv(x, out, backend, threads)


def atan_grad(
    y: Tensor,
    dy: Tensor,
    *,
    out: Tensor | None = None,
    backend: str | None = None,
    threads: int = 0,
) -> Tensor:
    """dy / (y * y + 1), where y is the forward input. The keywords are as in `mul`.

    Both have one shape, and one dtype of float32, float16 and bfloat16.

    >>> eo.atan_grad(np.array([0, 1], np.float32), np.array([3, 3], np.float32)).tolist()
    [3.0, 1.5]
    """
    return _core.atan_grad(y, dy, out, backend, threads)


def interleaved_mrope(
    x: Tensor,
    sections: Sections,
    *,
    out: Tensor | None = None,
    backend: str | None = None,
    threads: int = 0,
) -> Tensor:
    """Gathers [..., S, D] from the time, height and width planes of x, which is [3, ..., S, D].

    It copies bits, of any dtype. The keywords are as in `mul`.

    >>> eo.interleaved_mrope(np.arange(9).reshape(3, 1, 3), (1, 1, 1)).tolist()
    [[0, 4, 8]]
    """
    return _core.interleaved_mrope(x, sections, out, backend, threads)


def eye(
    shape: Shape,
    dtype: DType,
    offset: SupportsIndex = 0,
    *,
    out: Tensor | None = None,
    backend: str | None = None,
    threads: int = 0,
) -> Tensor:
    """1 at [..., i, i + offset] and +0 elsewhere, in `out` or in a new NumPy array.

    >>> eo.eye((2, 3), "int16", offset=1).tolist()
    [[0, 1, 0], [0, 0, 1]]
    """
    return _core.eye(shape, dtype, offset, out, backend, threads)


def eye_diagonal(
    out: Tensor, offset: SupportsIndex = 0, *, backend: str | None = None, threads: int = 0
) -> Tensor:
    """The EyeV2 kernel itself: writes the ones, leaves the other elements, and returns `out`.

    >>> eo.eye_diagonal(np.full((2, 2), 7)).tolist()
    [[1, 7], [7, 1]]
    """
    return _core.eye_diagonal(out, offset, backend, threads)
