#!/usr/bin/env python3
"""Checks that exactops reads what NumPy and safetensors write, and that they read what it writes.

Usage: check_interop.py PATH_OF_EXACTOPS. Needs numpy, ml_dtypes and safetensors.
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

Array = NDArray[Any]

NUMPY_NAMES = "bool int8 uint8 int16 int32 int64 float16 float32 float64 complex64"
DTYPES: dict[str, np.dtype[Any]] = {
    **{name: np.dtype(name) for name in NUMPY_NAMES.split()},
    "bfloat16": np.dtype(ml_dtypes.bfloat16),
    "complex32": np.dtype("V4"),
}
SHAPES = ((2, 3, 5), (1, 7), (4, 0))


def random_bits(dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    size = int(np.prod(shape)) * dtype.itemsize
    data = np.random.default_rng(0).integers(2 if dtype == np.bool_ else 256, size=size)
    return data.astype(np.uint8).view(dtype).reshape(shape)


def write_theirs(folder: Path, name: str, array: Array) -> list[str]:
    """Returns the files as the command takes them."""
    forms = {"c.npy": array, "fortran.npy": np.asfortranarray(array)}
    if array.dtype.kind != "V":
        forms["big.npy"] = array.byteswap().view(array.dtype.newbyteorder(">"))
    for file, form in forms.items():
        np.save(folder / file, form)
    array.tofile(folder / "raw.bin")
    np.savez(folder / "plain.npz", other=np.ones(3), x=array)
    np.savez_compressed(folder / "compressed.npz", array)
    files = [*forms, f"raw.bin@{name}:{array.shape}", "plain.npz@x", "compressed.npz"]
    if name != "complex32":
        tensors = {"other": np.ones(3), "x": array}
        save_file(tensors, folder / "two.safetensors", metadata={"format": "np"})
        files.append("two.safetensors@x")
    return files


def read_ours(path: Path, like: Array) -> Array:
    if path.suffix == ".bin":
        return np.fromfile(path, like.dtype).reshape(like.shape)
    if path.suffix == ".safetensors":
        return load_file(path)[path.stem]
    array: Array = np.load(path)
    # NumPy reads bfloat16 as two opaque bytes, from its own files too.
    return array.view(ml_dtypes.bfloat16) if array.dtype == np.dtype("V2") else array


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    command = Path(sys.argv[1]).resolve()
    passed = failed = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for (name, dtype), shape in itertools.product(DTYPES.items(), SHAPES):
            array = random_bits(dtype, shape)
            outputs = ["out.npy", "out.bin"] + ([] if name == "complex32" else ["out.safetensors"])
            for source, output in itertools.product(write_theirs(folder, name, array), outputs):
                # With its diagonal outside the matrix, eye-diagonal copies its input.
                arguments = ["run", "eye-diagonal", source, "--offset", "99", "-o", output]
                subprocess.run([command, *arguments], cwd=folder, check=True)
                copy = read_ours(folder / output, array)
                if (copy.dtype, copy.shape, copy.tobytes()) == (dtype, shape, array.tobytes()):
                    passed += 1
                else:
                    failed += 1
                    print(f"{name} {shape} changed between {source} and {output}")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
