import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import ml_dtypes
import numpy as np

DTYPES = [
    *("bool", "int8", "uint8", "int16", "int32", "int64"),
    *("float16", "bfloat16", "float32", "float64", "complex32", "complex64"),
]
FP8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
NUMPY_DTYPES = [name for name in DTYPES if name != "complex32" or hasattr(ml_dtypes, name)]

# A program that starts with this has no complex32 in NumPy, as with ml_dtypes before 0.6.
WITHOUT_COMPLEX32 = "import ml_dtypes; vars(ml_dtypes).pop('complex32', None)"


def from_bits(bits, dtype):
    dtype = np.dtype(dtype)
    return np.array(bits, f"u{dtype.itemsize}").view(dtype)


def bits(array):
    return array.view(f"u{array.itemsize}").tolist()


def python(source, *arguments, stderr=subprocess.PIPE, **options):
    """Runs the source, or with `arguments` the interpreter, in a new process."""
    command = [sys.executable, *(arguments or ("-c", textwrap.dedent(source)))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.run(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        timeout=300,
        check=False,
        **options,
    )


def command():
    """The command that a wheel holds, or the one in the build directory above the package."""
    package = Path(importlib.util.find_spec("exactops").origin).parent
    found = [
        path for path in (package / "exactops", package.parents[1] / "exactops") if path.is_file()
    ]
    assert found, "the command was not built beside the Python package"
    return found[0]


def output_of(source):
    result = python(source)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
