"""gen's directories and suites, and check on them."""

from __future__ import annotations

import json
import math
import os
import shutil
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from command_runner import CommandTest, main

VERSION_1 = Path(__file__).parent / "cases" / "version_1"
SUITE = "gen inv --suite --dtype float32 --shape 5 --shape 700 --format bin"


class DirectoryTest(CommandTest):
    def answer(self, directory, trailing=None, stem="actual"):
        """Does what a sound kernel does. By default it leaves the guard as it was."""
        directory = self.folder / directory
        golden = next(directory.glob("golden.*"))
        if trailing is None:
            guard = (
                json.loads((directory / "case.json").read_text()).get("prefill", {}).get("guard")
            )
            trailing = (directory / "prefill.bin").read_bytes()[-guard:] if guard else b""
        golden.with_stem(stem).write_bytes(golden.read_bytes() + trailing)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_nothing_changes(self, line, *phrases):
        before = self.contents()
        self.assert_refused(line, *phrases)
        self.assertEqual(self.contents(), before)

    def names(self, directory):
        return sorted(os.listdir(self.folder / directory))

    def report(self, line, status):
        return json.loads(self.output(f"{line} --json", status))

    def make_suite(self, line=SUITE, name="s"):
        self.output(f"{line} -o {name}")
        cases = json.loads(self.read(f"{name}/suite.json"))["cases"]
        self.assertEqual(self.names(name), sorted([*cases, "suite.json"]))
        for case in cases:
            self.answer(f"{name}/{case}")
        return cases

    def copy(self, source, target, keep_times=False):
        function = shutil.copy2 if keep_times else shutil.copyfile
        source, target = self.folder / source, self.folder / target
        shutil.copytree(source, target, copy_function=function, dirs_exist_ok=True)


class OneCase(DirectoryTest):
    def test_directories_of_format_version_1_open(self):
        shutil.copytree(VERSION_1, self.folder / "old")
        for name in self.names("old"):
            self.answer(f"old/{name}")
            self.assertIn("PASSED", self.output(f"check old/{name} --accept bits"))
        self.assertEqual(self.report("check old", 0)["cases"], 6)

    def test_the_attributes_come_from_case_json(self):
        self.output("gen mul --dtype float64 --shape 999 --float64 kernel -o c")
        self.answer("c")
        self.output("check c")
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
        (self.folder / "c/actual.bin").write_bytes(golden[:-4] + prefill[56:])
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
            self.answer("c", b"")
            error = self.report(line, 1)["error"]
            for phrase in ("lacks the prefill's guard", "save that whole buffer", "--guard 0"):
                self.assertIn(phrase, error)
            self.answer("c", guard + b"x")
            self.assert_refused(line, "actual.bin")

    def test_raw_files_have_a_guard_by_default(self):
        case = "inv.float32.5.contiguous.hard0"
        for line, directory in (
            ("gen inv --dtype float32 --shape 5 --format bin -o c", "c"),
            (f"gen --id {case} --format bin -o c", "c"),
            (f"gen inv --suite --id {case} --format bin -o c", f"c/{case}"),
        ):
            self.output(line)
            self.answer(directory, bytes(4) + self.read(f"{directory}/prefill.bin")[24:])
            self.assertEqual(self.report("check c", 1)["causes"], ["out-of-bounds-write"])
            self.answer(directory, b"")
            self.assertIn("--guard 0", self.output("check c", 1))
            self.output(f"{line} --guard 0 --overwrite")
            self.answer(directory, b"")
            self.output("check c")
            shutil.rmtree(self.folder / "c")

    def test_a_padded_dump_gets_a_warning(self):
        self.output("gen inv --dtype float16 --shape 9 --format bin --guard 0 -o c")
        self.answer("c", bytes(14))
        for line in ("check c", "compare c/golden.bin@float16:9 c/actual.bin"):
            self.assertIn("32", self.report(line, 0)["warnings"][0])

    def test_the_cases_own_files_are_no_output(self):
        self.output("gen inv --dtype float32 --shape 9 --prefill -o c")
        for name in ("golden.npy", "c/golden.npy@float32", "input_0.npy", "c/../c/prefill.npy"):
            self.assert_refused(f"check c --actual {name}", "the case's own")
        for link in (os.symlink, os.link):
            link(self.folder / "c/golden.npy", self.folder / "c/actual.npy")
            self.assert_refused("check c", "actual.npy", "the case's own golden.npy")
            (self.folder / "c/actual.npy").unlink()
        cases = self.make_suite(f"{SUITE} --guard 0")
        self.assertEqual(len(self.report("check s --actual golden.bin", 1)["failures"]), len(cases))

    def test_an_output_name_that_fits_two_files_is_refused(self):
        self.output("gen inv --dtype float32 --shape 9 -o c")
        self.answer("c", stem="out")
        self.output("check c --actual out.npy")
        self.save("out.npy", "<f4", (9,), [7] * 9)
        for name in ("out.npy", "out.npy@float32"):
            self.assert_refused(f"check c --actual {name}", "./out.npy", "c/out.npy")
        self.output("check c --actual ./out.npy", 1)
        self.output("check c --actual c/out.npy")
        self.output("gen inv --dtype float32 --shape 9 -o .")
        self.answer(".", stem="here")
        self.output("check . --actual here.npy")

    def test_a_case_gives_the_dtype_of_opaque_bytes(self):
        self.output("gen mul --dtype complex32 --shape 9 -o c")
        (self.folder / "c/actual.npy").write_bytes(
            self.read("c/golden.npy").replace(b"|V4", b"<V4")
        )
        self.output("check c")
        self.assert_refused("show c/actual.npy", "<V4", "bfloat16", "@complex32")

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
        for name in ("notes.txt", "actual.cpp", "input_1.safetensors"):
            (self.folder / "c" / name).write_text("mine")
        self.output("gen inv --dtype float32 --shape 9 --format bin --overwrite -o c")
        mine = ["actual.cpp", "input_1.safetensors", "notes.txt"]
        own = ["case.json", "golden.bin", "input_0.bin", "prefill.bin"]
        self.assertEqual(self.names("c"), sorted(mine + own))

    def test_gen_replaces_no_file_that_it_did_not_write(self):
        case = "inv.float32.700.contiguous.hard0"
        one = "gen inv --dtype float32 --shape 9 --format bin -o c"
        for line, directory in ((one, "c"), (f"{SUITE} -o s", f"s/{case}")):
            (self.folder / directory).mkdir(parents=True)
            for name in ("input_0.bin", "golden.bin", "prefill.bin"):
                mine = self.folder / directory / name
                mine.write_text("mine")
                for flag in ("", "--overwrite"):
                    self.assert_nothing_changes(f"{line} {flag}", name, "did not write")
                mine.unlink()
            self.output(line)
            (self.folder / directory / "input_0.bin").unlink()
            (self.folder / directory / "input_0.bin").symlink_to(self.folder / "a.npy")
            self.assert_nothing_changes(line, "input_0.bin", "link")

    def test_earlier_outputs_go_only_with_overwrite(self):
        one = "gen inv --dtype float32 --shape 9 -o c"
        self.output(one)
        self.answer("c")
        cases = self.make_suite()
        for case in cases[:-1]:
            (self.folder / "s" / case / "actual.bin").unlink()
        for line in (one, f"{SUITE} -o s"):
            self.assert_nothing_changes(line, "actual.", "--overwrite")
            self.output(f"{line} --overwrite")
        self.assertEqual(list(self.folder.rglob("actual.*")), [])

    def test_an_edited_case_json_removes_nothing_else(self):
        self.output("gen mul --dtype int8 --shape 9 -o c")
        case = json.loads(self.read("c/case.json")) | {"inputs": ["../a.npy", "mine.npy"]}
        (self.folder / "c/case.json").write_text(json.dumps(case))
        (self.folder / "c/mine.npy").write_text("mine")
        self.output("gen inv --dtype float32 --shape 9 --format bin -o c")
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

    def test_bad_usage(self):
        self.assert_refused("gen inv --suite --dtype int8 -o s", "int8")
        self.assert_refused("gen inv --suite --data soft -o s", "--data", "finite")
        self.assert_refused("gen inv --dtype float32 --shape 9 --guard 2000000000 -o s", "2^30")
        self.assert_refused("check .", "no case.json")


class Junit(DirectoryTest):
    def test_text_stays_text(self):
        name = '<a b="c">&]]>\t\x01\uffff\udcff'
        self.output("gen inv --dtype float32 --shape 9 -o mine/c")
        (self.folder / "mine/c").rename(self.folder / "mine" / name)
        subprocess.run(
            [self.command, "check", f"mine/{name}", "--junit", "out.xml"],
            cwd=self.folder, capture_output=True, check=False,
        )  # fmt: skip
        test = ElementTree.parse(self.folder / "out.xml").find("*/testcase")
        self.assertEqual(test.get("name"), 'mine/<a b="c">&]]>\t' + "\ufffd" * 3)
        self.assertIn("missing", test.find("failure").text)

    def test_it_replaces_only_a_report(self):
        self.output("gen inv --dtype float32 --shape 9 -o c")
        self.answer("c")
        (self.folder / "link.xml").symlink_to(self.folder / "c/actual.npy")
        (self.folder / "notes").write_text("mine")
        for name in ("c/actual.npy", "c/golden.npy", "c/case.json", "a.npy", "link.xml", "notes",
                     "c/actual.bin", "c/suite.json"):  # fmt: skip
            self.assert_nothing_changes(f"check c --junit {name}", name, "--junit")
        (self.folder / "raw.xml").write_bytes(bytes(12))
        self.assert_nothing_changes("check inv b.npy --actual raw.xml@float32:3 --junit raw.xml")
        for name in ("report", "report", "c/out.xml", "c/out.xml"):
            self.output(f"check c --junit {name}")

    def test_a_refusal_replaces_the_last_runs_report(self):
        self.output("gen inv --dtype float32 --shape 9 -o c")
        self.answer("c")
        for arguments, phrase in (
            ("c --actual golden.npy", "golden.npy"),
            ("c --accept lax", "lax"),
            ("c --threads many", "--threads"),
            ("c --unknown", "--unknown"),
            ("gone", "gone"),
            ("inv gone.npy --actual b.npy", "gone.npy"),
            ("", "OP"),
        ):
            self.output("check c --junit out.xml")
            self.assertIsNone(ElementTree.parse(self.folder / "out.xml").find(".//error"))
            self.assert_refused(f"check {arguments} --junit out.xml", phrase)
            report = ElementTree.parse(self.folder / "out.xml").getroot()
            self.assertEqual(report.get("errors"), "1")
            self.assertIn(phrase, report.find("*/testcase/error").get("message"))


class NoFalsePass(DirectoryTest):
    def test_a_suite_whose_gen_was_killed(self):
        # Its progress cannot be paused, so it is given far more to write than it has time for.
        line = [self.command, "gen", "mul", "--suite", "--threads", "1", "-o", "s"]
        with subprocess.Popen(line, cwd=self.folder) as gen:
            while len(list(self.folder.glob("s/*/case.json"))) < 3:
                self.assertIsNone(gen.poll())
            gen.kill()
        for written in self.folder.glob("s/*/golden.npy"):
            self.answer(written.parent)
        self.assert_refused("check s", "incomplete", "run gen again")

        # Release 0.1.0 left only the cases.
        self.copy("s", "old")
        for name in ("suite.json", "suite.unfinished"):
            (self.folder / "old" / name).unlink()
        self.assert_refused("check old", "no suite.json", "incomplete")

        self.output(f"{SUITE} -o s")
        self.assertEqual(list(self.folder.glob("s/mul*/case.json")), [])
        self.assertIn("missing", self.output("check s", 1))

    def test_a_gen_that_failed_over_a_whole_suite(self):
        self.make_suite()
        self.assertEqual(
            self.call(f"{SUITE} --guard 9000 --overwrite -o s", max_file_size=10000).returncode, 2
        )
        self.assert_refused("check s", "incomplete")

    def test_an_output_under_another_name_is_stale_even_in_a_copy(self):
        cases = self.make_suite()
        for case in cases:
            self.answer(f"s/{case}", stem="mine")
        self.output("check s --actual mine.bin")
        self.output(f"{SUITE} --overwrite -o s")
        self.copy("s", "copy")
        for name in ("s", "copy"):
            failures = self.report(f"check {name} --actual mine.bin", 1)["failures"]
            self.assertCountEqual([failure["id"] for failure in failures], cases)
            self.assertRegex(failures[0]["report"]["error"], "stale.*Remove it, run gen again")

        for case in cases:
            (self.folder / "s" / case / "mine.bin").unlink()
        self.output(f"{SUITE} -o s")
        for case in cases:
            self.answer(f"s/{case}", stem="mine")
        self.output("check s --actual mine.bin")

    def test_only_the_file_that_gen_saw_is_stale(self):
        line = "gen inv --dtype float32 --shape 9 -o c"
        self.output(line)
        (self.folder / "c/output").mkdir()
        for name in ("c/mine.npy", "c/output/actual.npy"):
            shutil.copyfile(self.folder / "c/golden.npy", self.folder / name)
        self.save("c/other.npy", "<f4", (9,), [7] * 9)
        self.output(line)
        (self.folder / "link.npy").symlink_to(self.folder / "c/mine.npy")
        for name in ("mine.npy", "c/mine.npy@float32", "link.npy", "output/actual.npy"):
            self.assertIn("stale", self.output(f"check c --actual {name}", 1))
        for stem in ("actual", "other"):
            self.answer("c", stem=stem)
            self.output(f"check c --actual {stem}.npy")

    def test_a_manifest_of_version_1_knows_a_stale_output_by_its_time(self):
        # Release 0.1.0 wrote this case over an output that had this time.
        shutil.copytree(VERSION_1.parent / "earlier_times", self.folder / "c")
        # The stored time counts from libstdc++'s epoch. This is the same time from libc++'s.
        manifest = json.loads(self.read("c/case.manifest.json"))
        manifest["earlier_times"].append(10**18)
        (self.folder / "c/case.manifest.json").write_text(json.dumps(manifest))
        self.answer("c")
        self.assertIn("may be stale", self.output("check c"))
        os.utime(self.folder / "c/case.manifest.json", (10**9, 10**9))
        self.assertNotIn("stale", self.output("check c"))
        os.utime(self.folder / "c/actual.npy", (10**9, 10**9))
        self.assertIn("is stale", self.output("check c", 1))

    def test_a_slow_clock_makes_no_output_stale(self):
        for case in self.make_suite():
            os.utime(self.folder / "s" / case / "actual.bin", (1000, 1000))
        self.assertNotIn("stale", self.output("check s"))

    def test_two_merged_suites(self):
        first = self.make_suite()
        second = self.make_suite(f"{SUITE} --seed 1", "t")
        self.copy("t", "s")
        self.assert_refused("check s", f"does not list {len(first)} cases", "merged")
        self.assertIn("does not list", self.output(f"{SUITE} --seed 2 -o s"))
        self.copy("s", "t/inner")
        self.assert_refused("check t", "does not list 1 case", "inner")
        shutil.rmtree(self.folder / "t/inner")
        twice = {"format_version": 1, "cases": second + second[:1]}
        (self.folder / "t/suite.json").write_text(json.dumps(twice))
        self.assert_refused("check t", second[0], "twice")

    def test_a_case_beside_a_suite(self):
        self.copy(f"s/{self.make_suite()[0]}", "s")
        self.assert_refused("check s", "both case.json and suite.json")
        (self.folder / "s/suite.json").unlink()
        self.assert_refused("check s", "no suite.json")

    def test_a_directory_that_holds_another_cases_files(self):
        first, second = self.make_suite()[:2]
        for name in ("input_0.bin", "golden.bin", "actual.bin"):
            shutil.copyfile(self.folder / "s" / first / name, self.folder / "s" / second / name)
        self.assert_refused("check s", second, "input_0.bin", "another case's")
        self.copy(f"s/{first}", f"s/{second}")
        for line in ("check s", f"check s/{second}/"):
            self.assert_refused(line, second, f"another case, {first}")

    def test_a_pass_says_when_guards_were_left_out(self):
        cases = self.make_suite(f"{SUITE} --guard 0")
        self.assertIn(f"Guards were left out of {len(cases)} cases", self.output("check s"))
        self.assertIn("Guards were left out", self.output(f"check s/{cases[0]}"))
        self.make_suite(SUITE, "g")
        self.assertNotIn("uard", self.output("check g"))


class ChoosingCases(DirectoryTest):
    def test_an_id_gives_the_suites_case(self):
        case = self.make_suite(f"{SUITE} --seed 3")[-1]
        for line in (f"gen --id {case}", f"gen Inv --id {case}"):
            self.output(f"{line} --format bin --prefill -o c")
            for name in ("input_0.bin", "golden.bin", "prefill.bin", "case.json"):
                self.assertEqual(self.read(f"c/{name}"), self.read(f"s/{case}/{name}"))
        self.assertEqual(self.make_suite(f"gen inv --suite --id {case}", "picked"), [case])

    def test_a_suite_lies_in_its_domain_and_a_pass_says_so(self):
        domain = "--ranks 2,3 --multiple-of 8 --operands equal,row --max-elements 5000"
        line = f"gen mul --suite --dtype half --effort smoke {domain} --data finite --format bin"
        cases = self.make_suite(line)
        self.assertTrue(1 < len(cases) <= 40)
        for case in cases:
            a, b = json.loads(self.read(f"s/{case}/case.json"))["shapes"]
            self.assertTrue(len(a) in (2, 3) and a[-1] % 8 == 0 and math.prod(a) <= 5000, case)
            self.assertTrue(b == a or math.prod(b) == b[-1] == a[-1], case)
            for name in ("input_0", "input_1", "golden"):
                for (value,) in struct.iter_unpack("<e", self.read(f"s/{case}/{name}.bin")):
                    self.assertTrue(value == 0 or 2**-14 <= abs(value) <= 65504, case)
        left_out = self.report("check s", 0)["left_out"]
        self.assertIn("rows that are not a multiple of 8", left_out)
        self.assertIn("infinities, NaNs and subnormals", left_out)

    def test_an_id_with_a_layout(self):
        case = "inv.float32.4x4.expanded.ordinary0"
        self.assertIn("are contiguous", self.output(f"gen --id {case} --format bin -o c"))
        values = self.read("c/input_0.bin")
        self.assertLessEqual(len({values[i : i + 4] for i in range(0, 64, 4)}), 4)
        self.answer("c")
        self.output("check c")
        self.assert_refused(f"gen inv --suite --id {case} -o s", "contiguous")

    def test_no_flag_is_ignored(self):
        by_id = "--id inv.float32.5.contiguous.hard0"
        for flag in ("--effort smoke", "--ranks 1", "--multiple-of 1", "--operands equal",
                     "--max-elements 9", "--data finite"):  # fmt: skip
            name = flag.split()[0]
            self.assert_refused(f"gen mul --dtype int8 --shape 4 {flag} -o c", name, "--suite")
            self.assert_refused(f"gen inv --suite {by_id} {flag} -o c", name, "--id")
        for flag in ("--dtype half", "--shape 5", "--seed 0", "--offset 0", "--sections 1,1,1"):
            self.assert_refused(f"gen {by_id} {flag} -o c", flag.split()[0], "--id")
        self.assert_refused(f"gen mul {by_id} -o c", "not one of mul")
        self.assert_refused(f"gen {by_id} {by_id} -o c", "--suite")
        self.assert_refused("gen --dtype half --shape 5 -o c", "OP is required")

    def test_the_output_says_how_lists_were_read(self):
        flags = "--dtype float16,bfloat16 --shape 2x1 --shape 3"
        text = self.output(f"gen mul --suite {flags} -o s")
        self.assertIn("one pair: a is float16, and b is bfloat16", text)
        self.assertIn("2 shapes to try", text)
        self.assertIn("as 2 dtypes", self.output(f"gen inv --suite {flags} -o s"))
        text = self.output(f"gen mul {flags} -o c")
        self.assertIn("a is float16 [2, 1], and b is bfloat16 [3]", text)


if __name__ == "__main__":
    main()
