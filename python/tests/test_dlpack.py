"""Producers of DLPack that differ from NumPy: older, newer, on a device, or fond of copies."""

import ctypes

import numpy as np
import pytest
from support import bits

import exactops as eo

CPU, CUDA = 1, 2

new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_void_p),
        ("strides", ctypes.c_void_p),
        ("byte_offset", ctypes.c_uint64),
    )


class Managed(ctypes.Structure):
    _fields_ = (("tensor", DLTensor), ("context_and_deleter", ctypes.c_void_p * 2))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("context_and_deleter", ctypes.c_void_p * 2),
        ("flags", ctypes.c_uint64),
        ("tensor", DLTensor),
    )


class Producer:
    """Three float32 twos, from a producer of DLPack 1.0."""

    device = CPU
    version = (1, 0)
    flags = 0
    code = 2

    def __init__(self):
        self.array = np.full(3, 2, np.float32)
        # A consumer may hold an export for as long as it holds the producer.
        self.exports = []

    def export(self, array, device, versioned=True):
        tensor = DLTensor(array.ctypes.data, (device, 0), 1, self.code, 8 * array.itemsize, 1)
        shape = ctypes.c_int64(array.size)
        tensor.shape = ctypes.addressof(shape)
        managed = Versioned(self.version, flags=self.flags) if versioned else Managed()
        managed.tensor = tensor
        name = b"dltensor_versioned" if versioned else b"dltensor"
        self.exports.append((array, shape, managed))
        return new_capsule(ctypes.addressof(managed), name, None)

    def __dlpack_device__(self):
        return (self.device, 0)

    def __dlpack__(self, *, max_version=None, dl_device=None, copy=None):
        return self.export(self.array, self.device)


class CopiesIfItMay(Producer):
    def __dlpack__(self, *, max_version=None, copy=None):
        return self.export(self.array if copy is False else self.array.copy(), CPU)


class MustCopy(Producer):
    def __dlpack__(self, *, max_version=None, copy=None):
        if copy is False:
            raise BufferError("the elements are compressed")
        return self.export(self.array.copy(), CPU)


class OnDevice(Producer):
    device = CUDA

    def __dlpack__(self, *, max_version=None, dl_device=None):
        return self.export(self.array.copy(), dl_device[0] if dl_device else CUDA)


class OldOnDevice(Producer):
    device = CUDA

    def __dlpack__(self, stream=None):
        return self.export(self.array, CUDA, versioned=False)


class OldWithArray(OldOnDevice):
    def __array__(self, dtype=None):
        return self.array.copy()


class OldLikeCuPy(OldOnDevice):
    def __array__(self, dtype=None):
        raise TypeError("Use .get()")

    def get(self):
        return self.array.copy()


HALVES = [0x3F000000] * 3


def test_an_out_is_asked_for_without_a_copy():
    x, out = Producer(), CopiesIfItMay()
    assert eo.inv(x, out=out) is out
    assert bits(out.array) == HALVES


def test_a_producer_that_must_copy_is_an_input_but_no_out():
    x = MustCopy()
    assert bits(eo.inv(x)) == HALVES
    with pytest.raises(eo.Error, match="out cannot be written in place.*elements are compressed"):
        eo.inv(x, out=x)


def test_read_only_is_an_input_but_no_out():
    x = Producer()
    x.flags = 1
    assert bits(eo.inv(x)) == HALVES
    with pytest.raises(eo.Error, match="out is read-only"):
        eo.inv(x, out=x)
    assert bits(x.array) == [0x40000000] * 3


def test_any_minor_version_is_taken_but_no_other_major_one():
    x = Producer()
    x.version = (1, 99)
    assert bits(eo.inv(x)) == HALVES
    x.version = (2, 0)
    with pytest.raises(eo.Error, match="x is a tensor of DLPack 2; only major version 1"):
        eo.inv(x)
    with pytest.raises(eo.Error, match="out is a tensor of DLPack 2"):
        eo.inv(x.array, out=x)


@pytest.mark.parametrize("kind", [OnDevice, OldWithArray, OldLikeCuPy])
def test_a_tensor_on_a_device_is_copied_to_the_host_but_is_no_out(kind):
    x = kind()
    assert bits(eo.inv(x)) == HALVES
    assert eo.check("inv", [x], x).mismatches == 3
    with pytest.raises(eo.Error, match="out is on a device"):
        eo.inv(x, out=x)


def test_a_tensor_that_cannot_leave_its_device_is_refused():
    x = OldOnDevice()
    with pytest.raises(eo.Error, match="x is on DLPack's device type 2; copy it to the CPU"):
        eo.inv(x)


def test_what_is_no_capsule_is_refused():
    x = Producer()
    x.export = lambda *_: "twos"
    with pytest.raises(eo.Error, match=r"x.__dlpack__\(\) gave 'twos'"):
        eo.inv(x)


@pytest.mark.parametrize(
    ("code", "name"),
    [(10, "float8_e4m3fn"), (11, "float8_e4m3fnuz"), (12, "float8_e5m2"), (13, "float8_e5m2fnuz")],
)
def test_fp8(code, name):
    producer = Producer()
    producer.array, producer.code = np.float32([1, -2, 3]).astype(name), code
    assert eo.compare(producer.array, producer)
