"""Operands for Inv and AtanGrad."""

from collections.abc import Iterator
from itertools import product

from .floats import FLOAT32, Format
from .operands import Group, Source, search, special_floats, special_integers


def int32_inv_groups(source: Source) -> Iterator[Group]:
    yield "special values", [(x,) for x in special_integers(32)]
    neighbours = [(x ^ 1 << bit,) for x in (0, 1, 0xFFFFFFFF) for bit in range(32)]
    yield "one bit away from 0, 1 and -1", neighbours
    yield "random bits", [(source.bits(32),) for _ in range(40)]


def inv_groups(source: Source, form: Format) -> Iterator[Group]:
    yield "special values", [(x,) for x in special_floats(form)]
    edges = (form.min_normal // 4, form.min_normal, form.one, form.infinity - 2 * form.min_normal)
    around = product(edges, range(-3, 4), (0, form.sign_bit))
    yield "around 1, overflow and underflow", [(sign | (x + step),) for x, step, sign in around]
    yield "subnormal operands", [(source.subnormal(form),) for _ in range(30)]
    huge = [(source.normal(form, form.bias - 1, form.bias),) for _ in range(40)]
    yield "subnormal results", huge
    yield "any exponent", [(source.normal(form, 1 - form.bias, form.bias),) for _ in range(100)]


def atan_grad_groups(source: Source, form: Format) -> Iterator[Group]:
    def draw(low: int = -3, high: int = 3) -> tuple[int, int]:
        return source.normal(form, low, high), source.normal(form)

    def divisor(y: int) -> int:
        return FLOAT32.add(FLOAT32.multiply(y, y), FLOAT32.one)

    def fusing_differs(pair: tuple[int, ...]) -> bool:
        y, dy = pair
        fused = FLOAT32.nearest(FLOAT32.value(y) ** 2 + 1)
        return FLOAT32.divide(dy, fused) != FLOAT32.divide(dy, divisor(y))

    def reciprocal_differs(pair: tuple[int, ...]) -> bool:
        y, dy = (FLOAT32.convert(form, x) for x in pair)
        scaled = FLOAT32.multiply(dy, FLOAT32.divide(FLOAT32.one, divisor(y)))
        return form.convert(FLOAT32, scaled) != form.convert(
            FLOAT32, FLOAT32.divide(dy, divisor(y))
        )

    yield "every pair of special values", list(product(special_floats(form), repeat=2))
    ties = [(form.one, source.subnormal(form) & ~3 | low) for low in (1, 3) for _ in range(8)]
    yield "subnormal ties, both ways", ties
    yield "subnormal dy", [(source.normal(form), source.subnormal(form)) for _ in range(20)]
    yield "subnormal y", [(source.subnormal(form), source.normal(form)) for _ in range(8)]
    root = form.one + (form.bias + 1) // 2 * form.min_normal
    large = [(root + step, source.normal(form, -3, form.bias)) for step in range(-8, 8)]
    yield "y * y around the format's overflow", large
    yield "y * y around half an ULP of 1", [draw(-13, -11) for _ in range(20)]
    yield "1 around half an ULP of y * y", [draw(11, 13) for _ in range(20)]
    half = form.bias // 2
    yield "around underflow", [draw(half - 1, half + form.fraction_bits // 2) for _ in range(30)]
    yield "ordinary values", [draw() for _ in range(50)]
    # A 16-bit y has an exact square, and narrowing hides nearly all of a reciprocal's error.
    if form == FLOAT32:
        yield "fusing changes the result", search(20, draw, fusing_differs)
        yield "a reciprocal changes the result", search(20, draw, reciprocal_differs)
