"""IEEE 754 binary formats. Each operation is exact on rationals, then rounded once (F1)."""

from dataclasses import dataclass
from fractions import Fraction

TWO = Fraction(2)


@dataclass(frozen=True)
class Format:
    """A format, and arithmetic on its bit patterns."""

    exponent_bits: int
    fraction_bits: int

    @property
    def bias(self) -> int:
        return (1 << (self.exponent_bits - 1)) - 1

    @property
    def sign_bit(self) -> int:
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def min_normal(self) -> int:
        return 1 << self.fraction_bits

    @property
    def one(self) -> int:
        return self.bias << self.fraction_bits

    @property
    def infinity(self) -> int:
        return self.sign_bit - self.min_normal

    @property
    def nan(self) -> int:
        """The one NaN that arithmetic returns (F3)."""
        return self.infinity | self.min_normal >> 1

    def is_negative(self, x: int) -> bool:
        return x >= self.sign_bit

    def is_zero(self, x: int) -> bool:
        return x % self.sign_bit == 0

    def is_infinite(self, x: int) -> bool:
        return x % self.sign_bit == self.infinity

    def is_nan(self, x: int) -> bool:
        return x % self.sign_bit > self.infinity

    def unpack(self, x: int) -> tuple[int, int]:
        """The integer significand and the exponent field, which is 1 for a subnormal."""
        field, fraction = divmod(x % self.sign_bit, self.min_normal)
        return (fraction + self.min_normal, field) if field else (fraction, 1)

    def value(self, x: int) -> Fraction:
        significand, field = self.unpack(x)
        magnitude = significand * TWO ** (field - self.bias - self.fraction_bits)
        return -magnitude if self.is_negative(x) else magnitude

    def nearest(self, value: Fraction) -> int:
        """Ties go to even, subnormals are kept, and overflow gives infinity."""
        if value == 0:
            return 0
        magnitude = abs(value)
        exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
        if TWO**exponent > magnitude:
            exponent -= 1
        exponent = max(exponent, 1 - self.bias)
        significand = round(magnitude / TWO ** (exponent - self.fraction_bits))
        bits = (exponent + self.bias - 1) * self.min_normal + significand
        return min(bits, self.infinity) | self.sign_bit * (value < 0)

    def convert(self, source: "Format", x: int) -> int:
        sign = self.sign_bit * source.is_negative(x)
        if source.is_nan(x):
            return self.nan
        if source.is_infinite(x):
            return sign | self.infinity
        return sign | self.nearest(source.value(x))

    def multiply(self, a: int, b: int) -> int:
        sign = (a ^ b) & self.sign_bit
        if self.is_nan(a) or self.is_nan(b):
            return self.nan
        if self.is_infinite(a) or self.is_infinite(b):
            return self.nan if self.is_zero(a) or self.is_zero(b) else sign | self.infinity
        return sign | self.nearest(self.value(a) * self.value(b))

    def divide(self, a: int, b: int) -> int:
        sign = (a ^ b) & self.sign_bit
        if self.is_nan(a) or self.is_nan(b):
            return self.nan
        if self.is_infinite(b):
            return self.nan if self.is_infinite(a) else sign
        if self.is_infinite(a) or self.is_zero(b):
            return self.nan if self.is_zero(a) else sign | self.infinity
        return sign | self.nearest(self.value(a) / self.value(b))

    def add(self, a: int, b: int) -> int:
        if self.is_nan(a) or self.is_nan(b):
            return self.nan
        if self.is_infinite(a):
            return self.nan if b == a ^ self.sign_bit else a
        if self.is_infinite(b):
            return b
        # An exact zero is negative only where both operands are.
        return (a & b & self.sign_bit) | self.nearest(self.value(a) + self.value(b))

    def subtract(self, a: int, b: int) -> int:
        return self.add(a, b ^ self.sign_bit)


FLOAT16 = Format(5, 10)
BFLOAT16 = Format(8, 7)
FLOAT32 = Format(8, 23)
FLOAT64 = Format(11, 52)
