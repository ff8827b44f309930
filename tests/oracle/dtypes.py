"""The twelve dtypes, and how their elements are written in a vector file."""

from collections.abc import Iterable

from .floats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64

# The bit pattern of each part: one, or a complex number's real and imaginary.
Element = tuple[int, ...]

PART_BITS = {
    "bool": 8,
    "int8": 8,
    "uint8": 8,
    "int16": 16,
    "int32": 32,
    "int64": 64,
    "float16": 16,
    "bfloat16": 16,
    "float32": 32,
    "float64": 64,
    "complex32": 16,
    "complex64": 32,
}
PART_FORMAT = {
    "float16": FLOAT16,
    "bfloat16": BFLOAT16,
    "float32": FLOAT32,
    "float64": FLOAT64,
    "complex32": FLOAT16,
    "complex64": FLOAT32,
}
WIDENING = ("float32", "float16", "bfloat16")


def part_count(dtype: str) -> int:
    return 2 if dtype.startswith("complex") else 1


def to_text(dtype: str, elements: Iterable[Element]) -> str:
    digits = PART_BITS[dtype] // 4
    return ",".join(":".join(f"{part:0{digits}X}" for part in parts) for parts in elements)


def from_text(text: str) -> list[Element]:
    return [tuple(int(part, 16) for part in element.split(":")) for element in text.split(",")]
