"""Operands for Mul."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product

from .floats import FLOAT32, FLOAT64, TWO, Format
from .operands import Group, Source, search, special_floats, special_integers
from .oracle import kernel_multiply


def integer_groups(source: Source, bits: int) -> Iterator[Group]:
    yield "every pair of special values", list(product(special_integers(bits), repeat=2))
    if bits == 8:
        factors = [(8, 16), (9, 14), (11, 11), (11, 12), (3, 43), (2, 64)]
        signs = list(product((1, -1), repeat=2))
        limits = [(a * sa % 256, b * sb % 256) for a, b in factors for sa, sb in signs]
        yield "products around the limits", limits
    yield "random bits", [(source.bits(bits), source.bits(bits)) for _ in range(60)]


def _factors_near(source: Source, fa: Format, fb: Format, target: Fraction) -> tuple[int, int]:
    """A pair whose product is within a few ULP of `target`, as far as the formats reach."""
    a = source.normal(fa, 1 - fa.bias, fa.bias)
    for _ in range(50):
        b = fb.nearest(target / abs(fa.value(a)))
        if fb.min_normal <= b < fb.infinity - 1:
            return a, source.sign(fb) | (b + source.between(-1, 1))
        a = source.normal(fa, 1 - fa.bias, fa.bias)
    return a, source.subnormal(fb)


def _ties(source: Source, fa: Format, fb: Format, out: Format, subnormal: bool) -> Iterator[Group]:
    def draw() -> tuple[int, int]:
        # Odd significands make an odd product, whose last bit can be put at half an ULP.
        bits_a = source.between(1, fa.fraction_bits + 1)
        bits_b = min(fb.fraction_bits + 1, max(1, out.fraction_bits + 2 - bits_a))
        ma, mb = (source.bits(bits) | 1 << (bits - 1) | 1 for bits in (bits_a, bits_b))
        scale = -out.bias - out.fraction_bits if subnormal else -out.fraction_bits
        reach_a, reach_b = (form.bias + form.fraction_bits for form in (fa, fb))
        scale_a = scale * reach_a // (reach_a + reach_b)
        a, b = fa.nearest(ma * TWO**scale_a), fb.nearest(mb * TWO ** (scale - scale_a))
        return source.sign(fa) | a, source.sign(fb) | b

    def is_tie(step: int, pair: tuple[int, int]) -> bool:
        exact = abs(fa.value(pair[0]) * fb.value(pair[1]))
        even = out.nearest(exact)
        if even == 0 or (even < out.min_normal) != subnormal:
            return False
        return out.value(even) + out.value(even - step) == 2 * exact

    kind = "subnormal" if subnormal else "normal"
    yield f"{kind} ties, with the even neighbour above", search(8, draw, partial(is_tie, 1))
    yield f"{kind} ties, with the even neighbour below", search(8, draw, partial(is_tie, -1))


def real_groups(source: Source, fa: Format, fb: Format, out: Format) -> Iterator[Group]:
    yield "every pair of special values", list(product(special_floats(fa), special_floats(fb)))
    # Narrow significands have an exact float32 product, unless it is subnormal.
    if fa.fraction_bits + fb.fraction_bits >= out.fraction_bits:
        yield from _ties(source, fa, fb, out, subnormal=False)
    yield from _ties(source, fa, fb, out, subnormal=True)
    edges = {
        "overflow": (out.value(out.infinity - 1) + TWO ** (out.bias + 1)) / 2,
        "the subnormals": out.value(out.min_normal) - out.value(1) / 2,
        "underflow to zero": out.value(1) / 2,
    }
    for name, edge in edges.items():
        yield f"the edge of {name}", [_factors_near(source, fa, fb, edge) for _ in range(14)]
    tiny = [out.value(source.subnormal(out)) for _ in range(14)]
    yield "subnormal results", [_factors_near(source, fa, fb, abs(value)) for value in tiny]
    left = [(source.subnormal(fa), source.normal(fb, 0, fb.bias)) for _ in range(8)]
    right = [(source.normal(fa, 0, fa.bias), source.subnormal(fb)) for _ in range(8)]
    yield "subnormal operands", left + right
    yield "ordinary values", [(source.normal(fa), source.normal(fb)) for _ in range(20)]


def float64_groups(source: Source) -> Iterator[Group]:
    def all_ones_at(exponent: int) -> tuple[int, int]:
        """Factors whose product is just under a power of two, so that rounding carries far."""
        a = source.subnormal(FLOAT64) if source.bits(1) else source.normal(FLOAT64, -500, -100)
        power = TWO ** (exponent + 1 - FLOAT64.bias)
        b = FLOAT64.nearest(power / abs(FLOAT64.value(a))) - 1
        return a, source.sign(FLOAT64) | b

    def draw() -> tuple[int, int]:
        return all_ones_at(source.between(-56, 2))

    def reaches(line: int, lost_carry: bool, pair: tuple[int, int]) -> bool:
        return kernel_multiply(*pair)[1:] == (line, lost_carry)

    # The special values reach lines 1 to 4.
    yield from real_groups(source, FLOAT64, FLOAT64, FLOAT64)
    yield "each exponent from -54 to 2", [all_ones_at(exponent) for exponent in range(-54, 3)]
    for line in (5, 6, 7, 8):
        yield f"the kernel rule's line {line}", search(6, draw, partial(reaches, line, False))
    yield "the kernel rule's lost carry", search(24, draw, partial(reaches, 8, True))


def complex_groups(source: Source, form: Format) -> Iterator[Group]:
    def draw(low: int = -3, high: int = 3) -> tuple[int, ...]:
        return tuple(source.normal(form, low, high) for _ in range(4))

    def cancelling(imaginary: bool) -> tuple[int, ...]:
        ar, ai = source.normal(form), source.normal(form)
        near = ai + source.between(-2, 2)
        return (ar, ai, ar, near ^ form.sign_bit) if imaginary else (ar, ai, near, ar)

    def fusing_differs(parts: tuple[int, ...]) -> bool:
        ar, ai, br, bi = map(form.value, parts)
        return all(
            FLOAT32.nearest(x + rounded(y))
            != FLOAT32.nearest(rounded(x) + rounded(y))
            != FLOAT32.nearest(rounded(x) + y)
            for x, y in [(ar * br, -ai * bi), (ai * br, ar * bi)]
        )

    def rounded(value: Fraction) -> Fraction:
        return FLOAT32.value(FLOAT32.nearest(value))

    specials = special_floats(form)
    pairs = list(product(specials, repeat=2))
    others = [(source.choice(specials[:8]), source.choice(specials[:8])) for _ in pairs]
    mixed = [
        (ar, ai, br, bi) if source.bits(1) else (ai, ar, bi, br)
        for (ar, br), (ai, bi) in zip(pairs, others, strict=True)
    ]
    yield "every pair of special values, beside finite parts", mixed
    yield "signed zeros", list(product((0, form.sign_bit), repeat=4))
    yield "infinities are not recovered", list(product((form.infinity, form.one), repeat=4))
    for title, cases in _ties(source, form, form, form, subnormal=False):
        yield title, [(a, a, b, 0) for a, b in cases]
    yield "cancellation", [cancelling(imaginary) for imaginary in (False, True) for _ in range(15)]
    half = form.bias // 2
    yield "around overflow", [draw(half - 1, half + 1) for _ in range(20)]
    yield "around underflow", [draw(-half - form.fraction_bits // 2, -half) for _ in range(20)]
    yield "ordinary values", [draw() for _ in range(20)]
    # Products of float16 are exact in float32, so fusing cannot show.
    if form == FLOAT32:
        yield "fusing any product changes the result", search(8, draw, fusing_differs)
