"""Frozen: uses every subcommand, flag and JSON key of release 0.1.0, and suites that it wrote.

Usage: command_test.py PATH_OF_EXACTOPS [unittest arguments]
"""

import json
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
NAMES = json.loads((HERE / "names.json").read_text())
COMMAND = ""


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


class Released(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("a.bin", floats(1, 2))
        self.write("b.bin", floats(4, 10))

    def write(self, name, data):
        (self.folder / name).write_bytes(data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def call(self, line, status=0):
        result = subprocess.run(
            [COMMAND, *shlex.split(line)], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual(result.returncode, status, (line, result.stdout, result.stderr))
        return result.stdout.decode()

    def report(self, line, status=0):
        return json.loads(self.call(f"{line} --json", status))

    def assert_has(self, found, keys):
        self.assertEqual(set(keys) - set(found), set())

    def test_run(self):
        a, b = "a.bin@float32:2", "b.bin@float32:2"
        self.write("planes.bin", floats(*range(9)))
        self.write("sevens.bin", floats(7, 7, 7, 7))
        self.write("minus.bin", struct.pack("<d", -1))
        self.write("zero.bin", bytes(8))
        doubles = "minus.bin@float64:scalar zero.bin@double:scalar"
        for line, expected in [
            (f"mul {a} {b} --backend scalar --threads 2", floats(4, 20)),
            (f"mul {doubles} --float64 kernel", bytes(8)),
            (f"mul {doubles} --float64 ieee", struct.pack("<d", -0.0)),
            (f"inv {a} --backend portable", floats(1, 0.5)),
            (f"atan-grad {a} {b}", floats(2, 2)),
            (f"AtanGrad {a} {b}", floats(2, 2)),
            (f"atan_grad {a} {b}", floats(2, 2)),
            ("eye --dtype float32 --shape 2,2 --offset -1", floats(0, 0, 1, 0)),
            ("eye-diagonal sevens.bin@float32:2x2", floats(1, 7, 7, 1)),
            ("EyeV2 --dtype float32 --shape '(1, 2)'", floats(1, 0)),
            ("interleaved-mrope 'planes.bin@float32:[3, 1, 3]' --sections 1,1,0", floats(0, 4, 2)),
        ]:
            self.call(f"run {line} -o out.bin")
            self.assertEqual(self.read("out.bin"), expected, line)

    def test_dtype_names(self):
        for name, one in NAMES["one_in_each_dtype"].items():
            self.call(f"run eye --dtype {name} --shape 1x1 --output out.bin")
            self.assertEqual(self.read("out.bin").hex(), one, name)

    def test_files_and_show(self):
        self.call("run inv b.bin@float32:2 -o x.npy")
        self.call("run inv x.npy@float32:1x2 -o y.safetensors")
        self.call("run inv y.safetensors@y -o z.bin")
        self.assertEqual(self.read("z.bin"), floats(0.25, 0.1))
        self.assertIn("0.25", self.call("show x.npy"))

    def test_check_and_its_keys(self):
        self.write("actual.bin", floats(1) + struct.pack("<I", 0x3F000002))
        line = "check inv a.bin@float32:2 --actual actual.bin"
        flags = "--prefill b.bin --backend scalar --threads 1 --float64 kernel --junit out.xml"
        report = self.report(f"{line} {flags}", 1)
        self.assert_has(report, NAMES["report_keys"] + NAMES["cause_keys"])
        self.assert_has(report["ulp_histogram"], ["0", "1", "3-15", "16-255", "256+", "nan/inf"])
        self.assertEqual(report["ulp_histogram"]["2"], 1)
        counts = [report[key] for key in ("passed", "elements", "mismatches", "max_ulp")]
        self.assertEqual(counts, [False, 2, 1, 2])
        self.assert_has(report["rejected"], ["pattern"])
        self.assertEqual(report["rejected"]["count"], 1)
        for holder in (report, report["rejected"]):
            for example in (holder["first"], holder["worst"]):
                place = [example[key] for key in ("index", "position", "byte_offset")]
                self.assertEqual(place, [[1], 1, 4])
                self.assertEqual(example["inputs"][0]["name"], "x")
                values = [example["inputs"][0], example["expected"], example["actual"]]
                bits = [int(value["hex"], 16) for value in values]
                self.assertEqual(bits, [0x40000000, 0x3F000000, 0x3F000002])
                self.assertEqual(floats(float(example["expected"]["decimal"])), floats(0.5))
        self.assertEqual(len(list(ElementTree.parse(self.folder / "out.xml").iter("failure"))), 1)

        self.call(f"{line} --accept ulp:2")
        self.write("actual.bin", floats(1, 0.5))
        for rule in NAMES["rules"]:
            self.call(f"{line} --accept {rule}")
        self.call(line + "".join(f" --allow {cause}" for cause in NAMES["allowable_causes"]))
        self.call(f"{line} --allow {','.join(NAMES['allowable_causes'])}")

    def test_check_with_attributes(self):
        self.write("planes.bin", floats(*range(9)))
        self.write("actual.bin", floats(0, 1, 8))
        gather = "check interleaved-mrope planes.bin@float32:3x1x3 --actual actual.bin"
        self.call(f"{gather} --sections 1,0,1")
        self.call(f"{gather} --sections 1,1,1", 1)
        self.write("actual.bin", floats(0, 1, 0))
        self.call("check eye --dtype float32 --shape 1x3 --offset 1 --actual actual.bin")
        self.call("check eye --actual actual.bin@float32:1x3", 1)

    def test_compare(self):
        line = "compare a.bin@float32:2 b.bin --threads 1"
        self.assert_has(self.report(line, 1), NAMES["report_keys"])
        self.call(f"{line} --accept close:0,8")

    def test_gen_of_one_case(self):
        self.call(
            "gen mul --dtype float16,float32 --shape 64,64 --shape 64 --data ordinary --prefill"
            " --guard 32 --seed 7 --format bin --backend scalar --threads 1 --output case"
        )
        case = json.loads(self.read("case/case.json"))
        self.assert_has(case, ["format_version", "attributes"])
        expected = {
            "operator": "mul",
            "inputs": ["input_0.bin", "input_1.bin"],
            "dtypes": ["float16", "float32"],
            "shapes": [[64, 64], [64]],
            "seed": 7,
            "data": "ordinary",
        }
        self.assertEqual({key: case[key] for key in expected}, expected)
        golden = [case["golden"][key] for key in ("file", "dtype", "shape")]
        self.assertEqual(golden, ["golden.bin", "float32", [64, 64]])
        self.assertEqual([case["prefill"]["file"], case["prefill"]["guard"]], ["prefill.bin", 32])

        self.write("mine.bin", self.read("case/golden.bin") + self.read("case/prefill.bin")[-32:])
        self.call("check case --actual mine.bin")
        self.write("mine.bin", self.read("case/prefill.bin"))
        report = self.report("check case --actual mine.bin", 1)
        self.assertEqual(report["causes"], ["unwritten"])
        self.assert_has(report["findings"][0], ["cause", "elements", "detail", "thin"])

    def test_gen_of_a_suite(self):
        for line, attributes in [
            ("mul --dtype float64 --shape 2x3+3 --float64 ieee", {"float64": "ieee"}),
            ("mul --dtype float16+float32 --dtype int8 --shape 2 --shape 3 --seed 1", {}),
            ("eye --dtype int16 --shape 2x3 --offset 1", {"offset": 1}),
            (
                "interleaved-mrope --dtype int8 --shape 3x2x6 --sections 2,2,1",
                {"sections": [2, 2, 1]},
            ),
        ]:
            self.call(f"gen {line} --suite --format safetensors -o suite")
            suite = json.loads(self.read("suite/suite.json"))
            self.assert_has(suite, ["format_version"])
            self.assertTrue(suite["cases"])
            for name in suite["cases"]:
                case = json.loads(self.read(f"suite/{name}/case.json"))
                self.assertEqual((case["id"], case["attributes"]), (name, attributes))
                self.write(
                    f"suite/{name}/mine.safetensors", self.read(f"suite/{name}/golden.safetensors")
                )
            self.call("check suite --actual mine.safetensors")
            shutil.rmtree(self.folder / "suite")
        self.call("gen inv --dtype int32 --shape 4 --data hard --format npy -o case")
        self.write("case/actual.npy", self.read("case/golden.npy"))
        self.call("check case")

    def test_suites_that_the_release_wrote(self):
        # One `gen OP --suite` wrote each, in the three formats between them. Mul's has a guard.
        shutil.unpack_archive(HERE / "suites.tar.gz", self.folder)
        for name in ("mul", "inv", "atan_grad", "eye", "eye_diagonal", "interleaved_mrope"):
            with self.subTest(name):
                self.check_whole(f"suites/{name}")

    def check_whole(self, suite):
        ids = json.loads(self.read(f"{suite}/suite.json"))["cases"]

        def assert_fails(failing):
            report = self.report(f"check {suite} --junit out.xml", 1 if failing else 0)
            self.assert_has(report, NAMES["sweep_keys"])
            self.assertEqual((report["passed"], report["cases"]), (not failing, len(ids)))
            self.assertCountEqual([failure["id"] for failure in report["failures"]], failing)
            tests = ElementTree.parse(self.folder / "out.xml").iter("testcase")
            self.assertCountEqual([test.get("name") for test in tests], ids)
            return report

        missing = assert_fails(ids)
        self.assert_has(missing["failures"][0]["report"], ["error"])
        self.assert_has(missing["findings"][0], ["cause", "cases", "example", "detail"])

        outputs = {}
        for name in ids:
            case = json.loads(self.read(f"{suite}/{name}/case.json"))
            golden, prefill = case["golden"]["file"], case["prefill"]
            before = self.read(f"{suite}/{name}/{prefill['file']}")
            guard = before[len(before) - prefill["guard"] :]
            actual = f"{suite}/{name}/{golden.replace('golden', 'actual')}"
            outputs[actual] = before
            self.write(actual, self.read(f"{suite}/{name}/{golden}") + guard)
        assert_fails([])

        # A case fails once its output is as it was before the kernel ran: first half, then all.
        for step in (2, 1):
            for actual, before in list(outputs.items())[::step]:
                self.write(actual, before)
            assert_fails(ids[::step])

    def test_info_selftest_and_help(self):
        info = self.report("info")
        self.assertEqual(info["backends"][0], "scalar")
        self.assertIn(info["default_backend"], info["backends"])
        self.assertEqual(self.call("--version").split(), ["exactops", info["version"]])
        self.assertIn(info["version"], self.call("info"))
        self.call("selftest")
        for subcommand in ("", "run", "check", "compare", "gen", "show", "selftest", "info"):
            self.assertTrue(self.call(f"{subcommand} --help") and self.call(f"{subcommand} -h"))
        self.call("run inv absent.npy -o out.npy", 2)


if __name__ == "__main__":
    COMMAND = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
