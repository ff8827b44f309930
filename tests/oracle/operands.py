"""Special values, and seeded sources of operands."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TypeVar

from .floats import Format

T = TypeVar("T")
# A title, and cases: each is the parts of all its operands, in order.
Group = tuple[str, Sequence[tuple[int, ...]]]


def special_floats(form: Format) -> list[int]:
    """Fourteen values, few enough to take every pair of."""
    minus = form.sign_bit
    return [
        0,
        minus,
        1,
        minus | (form.min_normal - 1),
        form.min_normal,
        form.one - form.min_normal,
        form.one,
        minus | (form.one + 1),
        form.infinity - 1,
        minus | (form.infinity - 1),
        form.infinity,
        minus | form.infinity,
        form.infinity + 1,  # signalling
        minus | form.nan | 0x15,  # quiet, with a payload
    ]


def special_integers(bits: int) -> list[int]:
    limit, root = 1 << (bits - 1), 1 << (bits // 2)
    values = (0, 1, 2, 3, -1, -2, root - 1, root, -root, limit - 1, -limit, 1 - limit)
    return [value % (1 << bits) for value in values]


class Source:
    """Random values from a hash, since `random` may change between Python versions."""

    def __init__(self, seed: str) -> None:
        self._state = seed.encode()

    def bits(self, count: int) -> int:
        self._state = hashlib.sha256(self._state).digest()
        return int.from_bytes(self._state, "big") % (1 << count)

    def between(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + self.bits(128) % (high - low + 1)

    def choice(self, values: Sequence[T]) -> T:
        return values[self.between(0, len(values) - 1)]

    def sign(self, form: Format) -> int:
        return form.sign_bit * self.bits(1)

    def normal(self, form: Format, low: int = -3, high: int = 3) -> int:
        """A number whose unbiased exponent is from `low` to `high`."""
        field = form.bias + self.between(low, high)
        return self.sign(form) | field * form.min_normal | self.bits(form.fraction_bits)

    def subnormal(self, form: Format) -> int:
        leading = self.between(0, form.fraction_bits - 1)
        return self.sign(form) | 1 << leading | self.bits(leading)


def search(count: int, draw: Callable[[], T], wanted: Callable[[T], bool]) -> list[T]:
    """The first `count` wanted draws. It fails rather than leave a kind of case uncovered."""
    found: list[T] = []
    for _ in range(20_000):
        if wanted(candidate := draw()):
            found.append(candidate)
        if len(found) == count:
            return found
    raise RuntimeError(f"found only {len(found)} of {count} wanted cases")
