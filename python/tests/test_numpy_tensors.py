import tracemalloc

import numpy as np
import pytest
from support import NUMPY_DTYPES, bits, from_bits

import exactops as eo


def unaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), offset=1)
    copy[...] = array
    return copy


def byte_swapped(array):
    return array.byteswap().view(array.dtype.newbyteorder())


def record_field(array):
    """Aligned for a complex element's parts, with strides that are no whole number of elements."""
    records = np.zeros(array.shape, [("value", array.dtype), ("gap", "u4")])
    records["value"] = array
    return records["value"]


def reversed_in_memory(array):
    return np.flip(np.flip(array).copy())


LAYOUTS = [unaligned, byte_swapped, record_field, reversed_in_memory, np.asfortranarray]


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", NUMPY_DTYPES[1:])
def test_any_layout_keeps_every_bit(layout, dtype):
    # Random bytes hold NaNs with payloads, which a conversion would change.
    data = np.random.default_rng(0).bytes(3 * 500 * 3 * np.dtype(dtype).itemsize)
    x = np.frombuffer(data, dtype).reshape(3, 500, 3)
    expected = np.stack([x[0, :, 0], x[1, :, 1], x[2, :, 2]], axis=1)
    assert bits(eo.interleaved_mrope(layout(x), (1, 1, 1))) == bits(expected)
    out = layout(np.zeros((500, 3), dtype))
    assert eo.interleaved_mrope(x, (1, 1, 1), out=out) is out
    assert out.tobytes() == layout(expected).tobytes()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_eye_diagonal_keeps_the_rest_of_any_layout(layout):
    out = layout(np.full((2, 2), 7, np.complex64))
    assert eo.eye_diagonal(out).tolist() == [[1, 7], [7, 1]]


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack, OldDLPack])
def test_inputs_and_out_are_not_copied(wrap):
    x = np.full((1024, 2048), 4, np.float32)
    out = np.zeros((1024, 1024), np.float32)
    tracemalloc.start()
    eo.inv(wrap(x[::-1, ::2].T), out=wrap(out))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes / 4
    assert np.all(out == 0.25)


def test_scalars_empty_arrays_and_subclasses(tmp_path):
    assert bits(eo.inv(from_bits(0x4000, "bfloat16")[()])) == 0x3F00
    assert eo.mul(np.longlong(3), np.int64(4)) == 12
    assert eo.mul(np.ones((0, 3), "f"), OnlyDLPack(np.ones((0, 1), "f"))).shape == (0, 3)
    mapped = np.memmap(tmp_path / "x", np.float32, "w+", shape=2)
    mapped[:] = 2
    assert eo.inv(mapped, out=mapped) is mapped
    assert mapped.tolist() == [0.5, 0.5]


def test_read_only_is_an_input_but_no_out():
    x = np.full(3, 2, np.float32)
    x.flags.writeable = False
    assert eo.inv(x).tolist() == [0.5] * 3
    with pytest.raises(eo.Error, match="out is read-only"):
        eo.inv(x, out=x)
    assert x.tolist() == [2] * 3


def test_a_scalar_is_no_out():
    with pytest.raises(eo.Error, match="out is read-only"):
        eo.inv(np.float32(2), out=np.float32(0))


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "1.25.0", reason="it cannot export bool")
def test_bool_through_dlpack():
    assert eo.mul(OnlyDLPack(np.array([True, False])), np.True_).tolist() == [True, False]


def test_another_dtype_through_dlpack_is_refused():
    with pytest.raises(eo.Error, match="x has dtype uint32"):
        eo.inv(OnlyDLPack(np.ones(2, np.uint32)))
