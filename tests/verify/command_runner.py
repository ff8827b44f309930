"""Runs the command as a user does. A test file takes PATH_OF_EXACTOPS [unittest arguments]."""

from __future__ import annotations

import ast
import resource
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

STRUCT_CODES = {"<f2": "e", "<f4": "f", "<f8": "d", "<i4": "i", "|i1": "b"}


def pack(descr: str, values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}{STRUCT_CODES[descr]}", *values)


class CommandTest(unittest.TestCase):
    command = ""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.save("a.npy", "<f4", (2, 3), [1, 2, 4, -1, -2, -4])
        self.save("b.npy", "<f4", (3,), [3, 0.5, -1])

    def save(self, name: str, descr: str, shape: tuple[int, ...], values: Sequence[float]) -> None:
        header = repr({"descr": descr, "fortran_order": False, "shape": shape}).encode() + b"\n"
        start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header))
        (self.folder / name).write_bytes(start + header + pack(descr, values))

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def assert_holds(
        self, name: str, descr: str, shape: tuple[int, ...], values: Sequence[float]
    ) -> None:
        data = self.read(name)
        end = 10 + int.from_bytes(data[8:10], "little")
        header = ast.literal_eval(data[10:end].decode())
        self.assertEqual(header, {"descr": descr, "fortran_order": False, "shape": shape})
        self.assertEqual(data[end:], pack(descr, values))

    def call(self, line: str, max_file_size: int = 0) -> subprocess.CompletedProcess[str]:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))

        return subprocess.run(
            [self.command, *shlex.split(line)],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
            preexec_fn=limit if max_file_size else None,
        )

    def output(self, line: str, status: int = 0) -> str:
        """Standard error is a pipe here, so it must stay empty: progress included."""
        result = self.call(line)
        self.assertEqual((result.returncode, result.stderr), (status, ""), line + result.stdout)
        return result.stdout

    def assert_refused(self, line: str, *phrases: str, max_file_size: int = 0) -> None:
        before = sorted(self.folder.rglob("*"))
        result = self.call(line, max_file_size)
        with self.subTest(line):
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertRegex(result.stderr, r"\Aexactops: [^\n]+\n\Z")
            for phrase in phrases:
                self.assertIn(phrase, result.stderr)
            self.assertEqual(sorted(self.folder.rglob("*")), before)


def main() -> None:
    CommandTest.command = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
