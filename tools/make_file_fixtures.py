#!/usr/bin/env python3
"""Writes tests/io/files/ with NumPy, ml_dtypes 0.7, safetensors and PyTorch themselves.

Every file of shape [2, 3] holds 1, -2, 3, -4, 5, -6, which the tests expect.
"""

import importlib
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "io" / "files"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    values = np.array([[1, -2, 3], [-4, 5, -6]], dtype="<f4")
    bfloat16 = values.astype(ml_dtypes.bfloat16)

    for major in (1, 2, 3):
        with (FOLDER / f"version{major}.npy").open("wb") as file:
            np.lib.format.write_array(file, values, version=(major, 0))
    np.save(FOLDER / "fortran.npy", np.asfortranarray(values))
    np.save(FOLDER / "big_endian.npy", values.astype(">f4"))
    cube = np.arange(24, dtype=">i2").reshape(2, 3, 4)
    np.save(FOLDER / "fortran_big_endian.npy", np.asfortranarray(cube))
    np.save(FOLDER / "big_endian_complex.npy", np.array([1 - 2j, 3 - 4j], dtype=">c8"))
    np.save(FOLDER / "scalar.npy", np.array(-2, dtype="<f8"))
    np.save(FOLDER / "empty.npy", np.zeros((2, 0, 3), dtype="<i4"))
    np.save(FOLDER / "bool.npy", values > 0)

    np.save(FOLDER / "bfloat16.npy", bfloat16)
    np.save(FOLDER / "bfloat16_resaved.npy", np.load(FOLDER / "bfloat16.npy"))
    np.save(FOLDER / "bfloat16_as_uint16.npy", bfloat16.view("<u2"))
    values.astype("<f2").tofile(FOLDER / "float16.bin")

    np.save(FOLDER / "complex128.npy", np.zeros(1, dtype="<c16"))
    np.save(FOLDER / "structured.npy", np.zeros(1, dtype=[("a", "<f4"), ("b", "<i2")]))

    save_file({"x": values}, FOLDER / "one.safetensors")
    several = {
        "layer.0/weight": bfloat16,
        "bias@0": values.astype("<i8"),
        "scalar": np.array(1, dtype="<f2"),
        "empty": np.zeros((0, 2), dtype="<f4"),
        "unsupported": np.zeros(2, dtype="<u4"),
    }
    save_file(several, FOLDER / "several.safetensors", metadata={"format": "pt"})

    pairs = np.array([1 - 2j, 3 - 4j])
    np.save(FOLDER / "complex32.npy", pairs.astype(ml_dtypes.complex32))
    np.save(FOLDER / "bcomplex32.npy", pairs.astype(ml_dtypes.bcomplex32))

    np.savez(FOLDER / "one.npz", values)
    arrays: dict[str, Any] = {
        "values": values,
        "fortran": np.asfortranarray(values.astype(">f4")),
        "层/bits@0": bfloat16.view("<u2"),
        "empty": np.zeros((0, 2), dtype="<f4"),
    }
    np.savez(FOLDER / "several.npz", **arrays)
    np.savez_compressed(FOLDER / "compressed.npz", **arrays, zeros=np.zeros(3 << 20, dtype="u1"))

    # By name, so that checking this file's types does not need PyTorch.
    torch = importlib.import_module("torch")
    torch.save(torch.from_numpy(values), FOLDER / "torch.pt")
    torch.save(
        torch.from_numpy(values), FOLDER / "torch_legacy.pt", _use_new_zipfile_serialization=False
    )


if __name__ == "__main__":
    main()
