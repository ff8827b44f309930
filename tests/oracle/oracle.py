"""The elementwise operators, written from their rules."""

from collections.abc import Sequence
from typing import NamedTuple

from .dtypes import PART_BITS, PART_FORMAT, Element
from .floats import FLOAT32, FLOAT64


class KernelProduct(NamedTuple):
    bits: int
    line: int
    lost_carry: bool = False


def kernel_multiply(a: int, b: int) -> KernelProduct:
    """The eight lines of the float64 kernel rule."""
    sign = (a ^ b) & FLOAT64.sign_bit
    infinite = FLOAT64.is_infinite(a) or FLOAT64.is_infinite(b)
    zero = FLOAT64.is_zero(a) or FLOAT64.is_zero(b)
    if FLOAT64.is_nan(a) or FLOAT64.is_nan(b) or (infinite and zero):
        return KernelProduct(FLOAT64.nan, 1)
    if infinite:
        return KernelProduct(sign | FLOAT64.infinity, 2)
    if zero:
        return KernelProduct(0, 3)
    (ma, ea), (mb, eb) = FLOAT64.unpack(a), FLOAT64.unpack(b)
    product = ma * mb
    leading = product.bit_length() - 1
    exponent = ea + eb + leading - 1127
    if exponent >= 2047:
        return KernelProduct(sign | FLOAT64.infinity, 4)
    if exponent <= -53:
        return KernelProduct(0, 5)
    dropped = leading - 52 + max(0, 1 - exponent)
    kept = product >> dropped if dropped >= 0 else product << -dropped
    round_bit = (product >> (dropped - 1)) & 1 if dropped > 0 else 0
    if exponent >= 1:
        return KernelProduct(sign | (((exponent - 1) << 52) + kept + round_bit), 6)
    if exponent <= -33:
        return KernelProduct(sign | (kept + round_bit), 7)
    width = min(32, 51 + (exponent + 16 if exponent <= -17 else exponent) - leading % 16)
    carry = ((kept % (1 << width) + round_bit) >> width) << width
    return KernelProduct(sign | (kept + round_bit - carry), 8, carry != 0)


def _signed_byte(bits: int) -> int:
    return bits - 256 if bits >= 128 else bits


def _exact_result(op: str, dtype: str, parts: Sequence[int]) -> int:
    """The paths that do not go through float32."""
    if op == "inv":
        return parts[0] if parts[0] in (1, 0xFFFFFFFF) else 0
    a, b = parts
    if dtype == "float64":
        return FLOAT64.multiply(a, b) if op == "mul-ieee" else kernel_multiply(a, b).bits
    if dtype == "bool":
        return max(-128, min(127, _signed_byte(a) * _signed_byte(b))) % 256
    return a * b % (1 << PART_BITS[dtype])


def _float32_result(op: str, parts: Sequence[int]) -> Element:
    multiply = FLOAT32.multiply
    match op, parts:
        case "inv", [x]:
            return (FLOAT32.divide(FLOAT32.one, x),)
        case "atan-grad", [y, dy]:
            return (FLOAT32.divide(dy, FLOAT32.add(multiply(y, y), FLOAT32.one)),)
        case "mul", [a, b]:
            return (multiply(a, b),)
        case "mul", [ar, ai, br, bi]:
            return (
                FLOAT32.subtract(multiply(ar, br), multiply(ai, bi)),
                FLOAT32.add(multiply(ai, br), multiply(ar, bi)),
            )
    raise ValueError(f"no rule for {op} on {len(parts)} parts")


def result_dtype(dtypes: Sequence[str]) -> str:
    return dtypes[0] if len(set(dtypes)) == 1 else "float32"


def evaluate(op: str, dtypes: Sequence[str], inputs: Sequence[Element]) -> Element:
    dtype = result_dtype(dtypes)
    if dtype == "float64" or dtype not in PART_FORMAT:
        return (_exact_result(op, dtype, [element[0] for element in inputs]),)
    widened = [
        FLOAT32.convert(PART_FORMAT[source], part)
        for source, element in zip(dtypes, inputs, strict=True)
        for part in element
    ]
    return tuple(PART_FORMAT[dtype].convert(FLOAT32, part) for part in _float32_result(op, widened))
