"""Suites that release 0.1.0 wrote open whole. The archives are never written again.

Usage: suites_test.py PATH_OF_EXACTOPS [unittest arguments]
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
COMMAND = ""


class StoredSuites(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def unpack(self, archive):
        shutil.unpack_archive(HERE / archive, self.folder)
        return self.folder / "suites"

    def check(self, line, status):
        command = [COMMAND, "check", *shlex.split(line)]
        result = subprocess.run(
            command, cwd=self.folder / "suites", capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, status, (line, result.stdout, result.stderr))
        return result.stdout + result.stderr

    def check_whole(self, suite):
        ids = json.loads((suite / "suite.json").read_text())["cases"]

        def assert_fails(failing):
            line = f"./{suite.name} --junit ../out.xml --json"
            report = json.loads(self.check(line, 1 if failing else 0))
            self.assertEqual((report["passed"], report["cases"]), (not failing, len(ids)))
            self.assertCountEqual([failure["id"] for failure in report["failures"]], failing)
            tests = ElementTree.parse(self.folder / "out.xml").iter("testcase")
            self.assertCountEqual([test.get("name") for test in tests], ids)

        assert_fails(ids)
        outputs = {}
        for name in ids:
            case = json.loads((suite / name / "case.json").read_text())
            golden = suite / name / case["golden"]["file"]
            before = (suite / name / case["prefill"]["file"]).read_bytes()
            guard = before[len(before) - case["prefill"]["guard"] :]
            outputs[golden.with_stem("actual")] = before
            golden.with_stem("actual").write_bytes(golden.read_bytes() + guard)
        assert_fails([])

        # A case fails once its output is as it was before the kernel ran: first half, then all.
        for step in (2, 1):
            for actual, before in list(outputs.items())[::step]:
                actual.write_bytes(before)
            assert_fails(ids[::step])

    def test_each_operator_without_manifests(self):
        # One `gen OP --suite` wrote each, in the three formats between them. Mul's has a guard.
        suites = self.unpack("suites.tar.gz")
        for name in ("mul", "inv", "atan_grad", "eye", "eye_diagonal", "interleaved_mrope"):
            with self.subTest(name):
                self.check_whole(suites / name)

    @unittest.skipUnless(sys.platform == "linux", "it needs the times of status changes")
    def test_outputs_that_were_there_before_a_suite_without_manifests_are_stale(self):
        for golden in self.unpack("suites.tar.gz").glob("inv/*/golden.*"):
            shutil.copyfile(golden, golden.with_stem("actual"))
        self.check("./inv", 0)
        # The file system's clock ticks every few milliseconds.
        time.sleep(0.05)
        self.unpack("suites.tar.gz")
        self.assertIn("the outputs are stale", self.check("./inv", 2))

    def test_references_and_float64_with_manifests(self):
        # Python's write_suite wrote each. The two of references have a case.json of version 2.
        suites = self.unpack("suites_with_manifests.tar.gz")
        for name in ("subtract", "row_sum", "mul_kernel_rule", "mul_ieee_rule"):
            with self.subTest(name):
                self.check_whole(suites / name)

    def test_a_stored_manifest_shows_a_changed_input(self):
        [case] = self.unpack("suites_with_manifests.tar.gz").glob("subtract/subtract.*")
        guard = (case / "prefill.bin").read_bytes()[-32:]
        (case / "actual.bin").write_bytes((case / "golden.bin").read_bytes() + guard)
        self.check(f"subtract/{case.name}", 0)
        (case / "input_1.bin").write_bytes((case / "input_0.bin").read_bytes())
        self.assertIn("input_1.bin", self.check(f"subtract/{case.name}", 2))

    def test_a_float64_case_keeps_its_rule(self):
        # mul_kernel_rule was written with no option, since `kernel` was that release's default.
        suites = self.unpack("suites_with_manifests.tar.gz")
        for rule, other, cause in [
            ("kernel", "ieee", "ieee-float64"),
            ("ieee", "kernel", "ascend-float64"),
        ]:
            [case] = suites.glob(f"mul_{rule}_rule/mul.*")
            a, b = (shlex.quote(f"{case}/input_{k}.bin@float64:200") for k in (0, 1))
            line = f"run mul {a} {b} --float64 {other} -o actual.bin"
            subprocess.run([COMMAND, *shlex.split(line)], cwd=case, check=True)
            report = json.loads(self.check(f"mul_{rule}_rule/{case.name} --json", 1))
            self.assertEqual(report["causes"], [cause])


if __name__ == "__main__":
    COMMAND = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
