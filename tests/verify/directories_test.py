"""gen's directories and suites, and check on them."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

from command_runner import CommandTest, main

VERSION_1 = Path(__file__).parent / "cases" / "version_1"
SUITE = "gen inv --suite --dtype float32 --shape 5 --shape 700 --format bin"


class DirectoryTest(CommandTest):
    def answer(self, directory, trailing=b""):
        """Does what a sound kernel does."""
        golden = next((self.folder / directory).glob("golden.*"))
        golden.with_stem("actual").write_bytes(golden.read_bytes() + trailing)

    def names(self, directory):
        return sorted(os.listdir(self.folder / directory))

    def report(self, line, status):
        return json.loads(self.output(f"{line} --json", status))


class OneCase(DirectoryTest):
    def test_directories_of_format_version_1_open(self):
        shutil.copytree(VERSION_1, self.folder / "old")
        for name in self.names("old"):
            self.answer(f"old/{name}")
            self.assertIn("PASSED", self.output(f"check old/{name} --accept bits"))
        self.assertEqual(self.report("check old", 0)["cases"], 6)

    def test_the_attributes_come_from_case_json(self):
        self.output("gen mul --dtype float64 --shape 999 --float64 ieee -o c")
        self.output("check c --actual c/golden.npy")
        self.output("check c --actual golden.npy")
        self.output("check mul c/input_0.npy c/input_1.npy --actual c/golden.npy", 1)
        self.assert_refused("check c --float64 kernel", "case.json gives")

    def test_an_operators_name_wins_over_a_directory(self):
        self.output("gen inv --dtype float32 --shape 9 -o mul")
        self.answer("mul")
        self.assert_refused("check mul", "--actual")
        self.output("check ./mul")
        self.assert_refused("check nowhere", "neither a directory nor an operator")

    def test_a_missing_output_fails_and_two_are_refused(self):
        self.output("gen inv --dtype float32 --shape 9 -o c")
        self.assertIn("missing", self.output("check c", 1))
        self.answer("c")
        (self.folder / "c/actual.bin").write_bytes(bytes(36))
        self.assert_refused("check c", "actual.npy", "actual.bin")

    def test_the_prefill_shows_an_unwritten_zero(self):
        self.output("gen eye --dtype int32 --shape 3,5 --format bin --prefill -o c")
        golden, prefill = self.read("c/golden.bin"), self.read("c/prefill.bin")
        self.assertTrue(all(golden[i : i + 4] != prefill[i : i + 4] for i in range(0, 60, 4)))
        (self.folder / "c/actual.bin").write_bytes(golden[:-4] + prefill[-4:])
        flags = "--dtype int32 --shape 3,5 --actual c/actual.bin --prefill c/prefill.bin"
        for line in ("check c", f"check eye {flags}"):
            self.assertEqual(self.report(line, 1)["causes"], ["unwritten"])

    def test_the_guard_shows_a_store_past_the_end(self):
        self.output("gen inv --dtype float16 --shape 9 --format bin --prefill --guard 64 -o c")
        guard = self.read("c/prefill.bin")[18:]
        self.assertEqual(len(guard), 64)
        plain = "check inv c/input_0.bin@float16:9 --actual c/actual.bin --prefill c/prefill.bin"
        for line in ("check c", plain):
            self.answer("c", guard)
            self.assertEqual(self.report(line, 0)["warnings"], [])
            self.answer("c", bytes(14) + guard[14:])
            self.assertIn("14 bytes past its end", self.output(line, 1))
            self.answer("c")
            self.assertIn("lacks the prefill's guard", self.output(line))
            self.answer("c", guard + b"x")
            self.assert_refused(line, "actual.bin")

    def test_a_padded_dump_gets_a_warning(self):
        self.output("gen inv --dtype float16 --shape 9 --format bin -o c")
        self.answer("c", bytes(14))
        for line in ("check c", "compare c/golden.bin@float16:9 c/actual.bin"):
            self.assertIn("32", self.report(line, 0)["warnings"][0])

    def test_an_edited_case_json_gives_the_same_or_names_the_cause(self):
        self.output("gen interleaved-mrope --dtype int8 --shape 3,4,9 --sections 1,2,1 -o c")
        self.answer("c")
        path = self.folder / "c/case.json"
        text = path.read_text()
        expected = self.output("check c")
        for harmless in ("\ufeff" + text, text.replace("\n", "\r\n"), "// mine\n" + text):
            path.write_bytes(harmless.encode())
            self.assertEqual(self.output("check c"), expected)
        case = json.loads(text)
        (self.folder / "c/link.npy").symlink_to(self.folder / "a.npy")
        for edited, phrase in (
            (text.encode("utf-16"), "UTF-16"),
            (text[:-9].encode(), "not valid JSON"),
            (b"[" * 100000, "nested"),
            (text.replace('"seed"', '"data": "hard", "seed"').encode(), "twice"),
            ({"format_version": 2}, "later exactops"),
            ({"attributes": {}}, "'attributes.sections' is missing"),
            ({"attributes": {"sections": [1, 2.5, 1]}}, "sections[1]"),
            ({"attributes": {"sections": [1, 1, 2]}}, "edited or damaged"),
            ({"prefil": {}}, '"prefil"'),
            ({"shapes": [[3, 4, 8]]}, "[4, 8]"),
            ({"inputs": ["../a.npy"]}, "leads out"),
            ({"inputs": [str(self.folder / "a.npy")]}, "leads out"),
            ({"inputs": ["link.npy"]}, "leads out"),
        ):
            path.write_bytes(
                edited if isinstance(edited, bytes) else json.dumps(case | edited).encode()
            )
            self.assert_refused("check c", phrase)


class UsedDirectories(DirectoryTest):
    def test_the_earlier_case_goes_and_the_users_files_stay(self):
        self.output("gen mul --dtype int8 --shape 9 --prefill --guard 8 -o c")
        for name in ("notes.txt", "actual.npy", "input_1.safetensors"):
            (self.folder / "c" / name).write_text("mine")
        self.output("gen inv --dtype float32 --shape 9 --format bin -o c")
        mine = ["actual.npy", "input_1.safetensors", "notes.txt"]
        self.assertEqual(self.names("c"), sorted([*mine, "case.json", "golden.bin", "input_0.bin"]))

    def test_an_edited_case_json_removes_nothing_else(self):
        self.output("gen mul --dtype int8 --shape 9 -o c")
        case = json.loads(self.read("c/case.json")) | {"inputs": ["../a.npy", "mine.npy"]}
        (self.folder / "c/case.json").write_text(json.dumps(case))
        (self.folder / "c/mine.npy").write_text("mine")
        self.output("gen inv --dtype float32 --shape 9 -o c")
        self.assertTrue((self.folder / "a.npy").exists() and (self.folder / "c/mine.npy").exists())
        (self.folder / "c/case.json").write_text('{"someone": "else"}')
        self.assert_refused("gen inv --dtype float32 --shape 9 -o c", "case.json", "its own")

    def test_a_case_replaces_a_suite(self):
        self.output(f"{SUITE} -o s")
        self.answer("s/inv.float32.5.contiguous.hard0")
        self.output("gen eye --dtype int8 --shape 2,2 -o s")
        self.assertEqual(
            self.names("s"), ["case.json", "golden.npy", "inv.float32.5.contiguous.hard0"]
        )
        self.assertEqual(self.names("s/inv.float32.5.contiguous.hard0"), ["actual.bin"])


class Suites(DirectoryTest):
    def make_suite(self, line=SUITE):
        self.output(f"{line} -o s")
        cases = json.loads(self.read("s/suite.json"))["cases"]
        self.assertEqual(self.names("s"), sorted([*cases, "suite.json"]))
        for case in cases:
            self.answer(f"s/{case}")
        return cases

    def test_the_gathers_sections_vary(self):
        cases = self.make_suite("gen interleaved-mrope --suite --dtype int8 --shape 3,2,64")
        sections = [
            json.loads(self.read(f"s/{c}/case.json"))["attributes"]["sections"] for c in cases
        ]
        self.assertIn([24, 20, 20], sections)
        self.assertTrue(any(h != w for _, h, w in sections))
        self.assertEqual(self.report("check s", 0)["cases"], len(cases))

    def test_one_bug_is_one_finding(self):
        cases = [case for case in self.make_suite() if ".700." in case]
        for case in cases:
            written = self.read(f"s/{case}/golden.bin")[:2048]
            rest = self.read(f"s/{case}/prefill.bin")[2048:]
            (self.folder / "s" / case / "actual.bin").write_bytes(written + rest)
        report = self.report("check s", 1)
        self.assertEqual((report["causes"], len(report["findings"])), (["unwritten"], 1))
        self.assertEqual([failure["id"] for failure in report["failures"]], cases)

    def test_a_missing_or_broken_output_fails_its_case(self):
        cases = self.make_suite()
        (self.folder / "s" / cases[0] / "actual.bin").unlink()
        (self.folder / "s" / cases[1] / "actual.bin").write_bytes(b"abc")
        self.output("check s --junit out.xml", 1)
        tests = ElementTree.parse(self.folder / "out.xml").findall("*/testcase")
        self.assertEqual([test.get("name") for test in tests], cases)
        self.assertEqual([t.get("name") for t in tests if t.find("failure") is not None], cases[:2])
        shutil.rmtree(self.folder / "s" / cases[2])
        self.assert_refused("check s", cases[2], "missing")

    def test_text_in_junit_stays_text(self):
        name = '<a b="c">&]]>\x01'
        self.output(f"gen inv --dtype float32 --shape 9 -o 'mine/{name}'")
        self.output("check mine --junit out.xml", 1)
        test = ElementTree.parse(self.folder / "out.xml").find("*/testcase")
        self.assertEqual(test.get("name"), name.replace("\x01", "\ufffd"))

    def test_bad_usage(self):
        self.assert_refused("gen inv --suite --dtype int8 -o s", "int8")
        self.assert_refused("gen inv --suite --data ordinary -o s", "--data")
        self.assert_refused("gen inv --dtype float32 --shape 9 --guard 2000000000 -o s", "2^30")
        self.assert_refused("check .", "no case.json")


if __name__ == "__main__":
    main()
