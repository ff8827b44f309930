"""Eye and the mRoPE gather, whose vectors are whole tensors."""

from collections.abc import Iterator, Sequence
from math import prod

from .dtypes import PART_BITS, PART_FORMAT, Element, part_count, to_text
from .operands import Source, special_floats, special_integers

_INT64_MAX = 2**63 - 1
_SHAPES_AND_OFFSETS = [
    ((1, 1), 0),
    ((3, 3), 0),
    ((2, 5), 1),
    ((5, 2), -2),
    ((3, 4), 3),
    ((3, 4), 4),
    ((4, 2), -3),
    ((4, 2), -4),
    ((2, 3, 2), 0),
    ((2, 2, 2, 3), -1),
    ((2, 2), _INT64_MAX),
    ((2, 2), -_INT64_MAX - 1),
    ((2, 2), 2**32),
]
_SHAPES_AND_SECTIONS = [
    ((3, 1, 64), (24, 20, 20)),
    ((3, 2, 32), (11, 11, 10)),
    ((3, 2, 2, 5), (1, 2, 1)),
    ((3, 2, 1), (1, 1, 1)),
    ((3, 1, 4), (0, 0, 0)),
    ((3, 1, 7), (0, 0, _INT64_MAX)),
    ((3, 1, 7), (_INT64_MAX, _INT64_MAX, 1)),
    # Three times these wraps to 2 in 64 bits, and to 0 in 32.
    ((3, 1, 7), (0, 2**64 // 3 + 1, 2**32)),
]


def _commas(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


def _contents(source: Source, dtype: str, shape: Sequence[int]) -> list[Element]:
    """Random bits, with the special values (NaN payloads among them) that a copy must keep."""
    bits = PART_BITS[dtype]
    form = PART_FORMAT.get(dtype)
    specials = special_floats(form) if form else special_integers(bits)

    def part() -> int:
        return source.bits(bits) if source.bits(2) else source.choice(specials)

    return [tuple(part() for _ in range(part_count(dtype))) for _ in range(prod(shape))]


def _eye_diagonal(
    dtype: str, shape: Sequence[int], offset: int, before: Sequence[Element]
) -> list[Element]:
    rows, columns = shape[-2:]
    one = (PART_FORMAT[dtype].one if dtype in PART_FORMAT else 1, 0)[: part_count(dtype)]
    return [
        one if index % columns == index // columns % rows + offset else element
        for index, element in enumerate(before)
    ]


def eye_lines() -> Iterator[str]:
    yield "# eye DTYPE SHAPE OFFSET RESULT, or eye-diagonal DTYPE SHAPE OFFSET BEFORE RESULT."
    for dtype in PART_BITS:
        source = Source(f"eye {dtype}")
        for shape, offset in _SHAPES_AND_OFFSETS:
            case = f"{dtype} {_commas(shape)} {offset}"
            zeros = [(0,) * part_count(dtype)] * prod(shape)
            yield f"eye {case} {to_text(dtype, _eye_diagonal(dtype, shape, offset, zeros))}"
            before = _contents(source, dtype, shape)
            after = _eye_diagonal(dtype, shape, offset, before)
            yield f"eye-diagonal {case} {to_text(dtype, before)} {to_text(dtype, after)}"


def _plane(d: int, sections: Sequence[int]) -> int:
    return d % 3 if d < 3 * sections[d % 3] else 0


def interleaved_mrope_lines() -> Iterator[str]:
    yield "# interleaved-mrope DTYPE SHAPE_OF_X SECTIONS X RESULT"
    for dtype in PART_BITS:
        source = Source(f"interleaved-mrope {dtype}")
        for shape, sections in _SHAPES_AND_SECTIONS:
            x = _contents(source, dtype, shape)
            size = len(x) // 3
            out = [x[_plane(i % shape[-1], sections) * size + i] for i in range(size)]
            case = f"{dtype} {_commas(shape)} {_commas(sections)}"
            yield f"interleaved-mrope {case} {to_text(dtype, x)} {to_text(dtype, out)}"
