"""The command as a process: signals, limits, standard output and paths.

Usage: process_test.py [EMULATOR...] PATH_OF_EXACTOPS
"""

import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

COMMAND = sys.argv[1:]
FIXTURES = Path(__file__).resolve().parent / "files"
native_only = unittest.skipIf(len(COMMAND) > 1, "an emulator takes signals and limits itself")
LARGE_EYE = ["run", "eye", "--dtype", "int8", "--shape", "16000,16000", "-o", "out.npy"]


class Process(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def run_command(self, *arguments, **options):
        options.setdefault("stdout", subprocess.PIPE)
        return subprocess.run(
            [*COMMAND, *arguments],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            check=False,
            **options,
        )

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def interrupt(self, number, disposition):
        """Returns the status of a run that gets the signal while its temporary file exists."""
        (self.folder / "out.npy").write_text("old")
        process = subprocess.Popen(
            [*COMMAND, *LARGE_EYE],
            cwd=self.folder,
            preexec_fn=lambda: signal.signal(number, disposition),  # noqa: PLW1509 (no threads here)
        )
        while len(self.names()) == 1 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(number)
        return process.wait(60)

    @native_only
    def test_a_signal_leaves_no_temporary_file(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.interrupt(number, signal.SIG_DFL), -number)
            self.assertEqual(self.names(), ["out.npy"])
            self.assertEqual((self.folder / "out.npy").read_bytes(), b"old")

    @native_only
    def test_an_ignored_signal_stays_ignored(self):
        self.assertEqual(self.interrupt(signal.SIGHUP, signal.SIG_IGN), 0)
        self.assertEqual((self.folder / "out.npy").stat().st_size, 128 + 16000 * 16000)

    @native_only
    def test_a_thread_that_cannot_start_is_no_failed_check(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

        if self.run_command("--version", preexec_fn=limit).returncode != 0:
            self.skipTest("a sanitizer needs more address space than the limit")
        environment = {**os.environ, "OMP_STACKSIZE": "2G", "OMP_NUM_THREADS": "2"}
        result = self.run_command(*LARGE_EYE, preexec_fn=limit, env=environment)
        if result.returncode == 0:
            self.skipTest("the call started no thread")
        # LLVM's runtime aborts.
        self.assertIn(result.returncode, (2, -signal.SIGABRT), result.stderr)
        self.assertEqual(self.names(), [])

    @unittest.skipUnless(Path("/dev/full").exists(), "no /dev/full")
    def test_a_full_standard_output_is_an_error(self):
        for arguments in (["--version"], ["--help"], ["run", "--help"], ["info"]):
            with open("/dev/full", "w") as full:
                result = self.run_command(*arguments, stdout=full)
            self.assertEqual(result.returncode, 2, arguments)
            self.assertIn("standard output", result.stderr)

    def test_writes_replaces_and_reads_a_path_in_any_script(self):
        (self.folder / "结果 ü").mkdir()
        name = "结果 ü/张量😀.safetensors"
        for columns in ("2", "3"):
            result = self.run_command(
                "run", "eye", "--dtype", "int8", "--shape", f"1,{columns}", "-o", name
            )
            self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(os.listdir(self.folder / "结果 ü"), ["张量😀.safetensors"])
        self.assertEqual((self.folder / name).read_bytes()[-3:], b"\1\0\0")
        self.assertIn("int8 [1, 3]", self.run_command("show", f"{name}@张量😀").stdout)
        self.assertIn("没有.npy", self.run_command("show", "没有.npy").stderr)

    def test_an_output_never_drops_its_files_other_tensors(self):
        shutil.copy(FIXTURES / "several.safetensors", self.folder / "m.safetensors")
        operand = "m.safetensors@scalar"
        result = self.run_command("run", "mul", operand, operand, "-o", "m.safetensors")
        self.assertEqual(result.returncode, 2)
        self.assertIn("other tensors", result.stderr)
        self.assertEqual(
            (self.folder / "m.safetensors").read_bytes(),
            (FIXTURES / "several.safetensors").read_bytes(),
        )

    def test_an_output_may_replace_its_own_input(self):
        (self.folder / "x.bin").write_bytes(b"\2\3")
        result = self.run_command("run", "mul", "x.bin@int8:2", "x.bin@int8:2", "-o", "x.bin")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual((self.folder / "x.bin").read_bytes(), b"\4\x09")
        self.assertEqual(self.names(), ["x.bin"])

    def check_square(self, actual, suffix=""):
        """Checks the bytes of a kernel's bfloat16 2 * 2."""
        (self.folder / "two.bin").write_bytes(b"\x00\x40")
        (self.folder / "actual.bin").write_bytes(actual)
        two = "two.bin@bfloat16:1"
        return self.run_command("check", "mul", two, two, "--actual", f"actual.bin{suffix}")

    def test_an_actual_may_be_padded_to_32_bytes(self):
        padded = self.check_square(b"\x80\x40" + bytes(30))
        self.assertEqual(padded.returncode, 0, padded.stderr)
        self.assertIn("30 bytes", padded.stderr + padded.stdout)
        self.assertEqual(self.check_square(b"\x81\x40" + bytes(30)).returncode, 1)
        self.assertEqual(self.check_square(b"\x80\x40" + bytes(62)).returncode, 2)

    def test_says_what_to_do_with_bfloat16_saved_as_another_dtype(self):
        for actual, dtype in ((b"\x80\x40", "int16"), (b"\0\0\x80\x40", "float32")):
            result = self.check_square(actual, f"@{dtype}:1")
            self.assertEqual(result.returncode, 2)
            self.assertIn("add @bfloat16", result.stderr)

    def test_show_lists_several_tensors(self):
        shutil.copy(FIXTURES / "several.safetensors", self.folder)
        result = self.run_command("show", "several.safetensors")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(
            [" ".join(line.split()) for line in result.stdout.splitlines()[1:]],
            [
                "int64 [2, 3] bias@0",
                "float32 [0, 2] empty",
                "bfloat16 [2, 3] layer.0/weight",
                "float16 [] scalar",
                "U32 [2] unsupported",
            ],
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
