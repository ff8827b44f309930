"""The subcommands, on single files."""

from __future__ import annotations

import json
import math
import os
import shlex
import zipfile

from command_runner import CommandTest, main, pack

SUBCOMMANDS = ("run", "check", "compare", "gen", "show", "selftest", "info")


class Run(CommandTest):
    def test_mul_on_every_backend(self) -> None:
        for backend in json.loads(self.output("info --json"))["backends"]:
            self.output(f"run mul a.npy b.npy --backend {backend} --threads 2 -o {backend}.npy")
            self.assert_holds(f"{backend}.npy", "<f4", (2, 3), [3, 1, -4, -3, -1, 4])

    def test_inv_over_its_own_input(self) -> None:
        self.output("run Inv a.npy -o a.npy")
        self.assert_holds("a.npy", "<f4", (2, 3), [1, 0.5, 0.25, -1, -0.5, -0.25])

    def test_atan_grad_by_each_name(self) -> None:
        self.save("y.npy", "<f2", (2,), [1, 2])
        (self.folder / "d y@1.bin").write_bytes(pack("<f2", [3, 10]))
        for name in ("atan-grad", "AtanGrad", "atan_grad"):
            self.output(f"run {name} y.npy 'd y@1.bin@half:2' -o {name}.bin")
            self.assertEqual(self.read(f"{name}.bin"), pack("<f2", [1.5, 2]))

    def test_eye(self) -> None:
        self.output("run eye --dtype fp32 --shape 3x2 --offset -1 -o out.npy")
        self.assert_holds("out.npy", "<f4", (3, 2), [0, 0, 1, 0, 0, 1])
        self.output("run EyeV2 a.npy --offset 1 -o out.npy")
        self.assert_holds("out.npy", "<f4", (2, 3), [1, 1, 4, -1, -2, 1])
        self.output("run eye-diagonal --dtype int8 --shape 1,2 -o out.npy")
        self.assert_holds("out.npy", "|i1", (1, 2), [1, 0])

    def test_interleaved_mrope(self) -> None:
        self.save("x.npy", "<i4", (3, 1, 6), range(18))
        for sections in ("3,2,1", "'[3, 2, 1]'"):
            self.output(f"run interleaved-mrope --sections {sections} x.npy -o out.npy")
            self.assert_holds("out.npy", "<i4", (1, 6), [0, 7, 14, 3, 10, 5])

    def test_float64_rules(self) -> None:
        self.save("x.npy", "<f8", (), [-2])
        self.save("zero.npy", "<f8", (), [0])
        for flag, product in (("", -0.0), ("--float64 kernel", 0.0), ("--float64 IEEE", -0.0)):
            self.output(f"run mul x.npy zero.npy {flag} -o out.npy")
            self.assert_holds("out.npy", "<f8", (), [product])

    def test_a_failed_write_keeps_the_output(self) -> None:
        before = self.read("a.npy")
        line = "run eye --dtype int8 --shape 99,99 -o a.npy"
        self.assert_refused(line, "a.npy", "cannot write", max_file_size=1000)
        self.assertEqual(self.read("a.npy"), before)

        # The inputs fit, and the golden output does not.
        line = "gen mul --dtype int8 --shape 99,1 --shape 99 -o case"
        self.output(line)
        before = self.read("case/input_0.npy")
        self.assert_refused(f"{line} --seed 1", "golden.npy", max_file_size=1000)
        self.assertEqual(self.read("case/input_0.npy"), before)


class Check(CommandTest):
    def test_verdicts_and_json(self) -> None:
        # No 16-bit float holds this, so narrow arithmetic cannot explain the output too.
        x = 2 + 2**-12
        self.save("x.npy", "<f4", (3,), [2.0**127, x, math.nan])
        (self.folder / "out.bin").write_bytes(pack("<f4", [0, 1 / x, -math.nan]))
        line = "check inv x.npy --actual out.bin"
        self.assertRegex(self.output(line, 1), r"(?s)\AFAILED.*flush-subnormals")
        for flags, status in (
            ("", 1),
            ("--accept ulp:1", 1),
            ("--accept ascend950", 0),
            ("--allow flush-subnormals", 0),
            ("--allow truncating-cast --allow flush-subnormals", 0),
            ("--allow truncating-cast,flush-subnormals", 0),
        ):
            report = json.loads(self.output(f"{line} {flags} --json", status))
            expected = {
                "passed": status == 0,
                "elements": 3,
                "mismatches": 1,
                "max_ulp": 1 << 22,
                "causes": ["flush-subnormals"],
                "alternatives": [],
            }
            self.assertEqual({key: report[key] for key in expected}, expected)

    def test_eye_takes_its_type_from_the_actual_file(self) -> None:
        self.save("out.npy", "|i1", (2, 2), [1, 7, 7, 1])
        report = json.loads(self.output("check eye --actual out.npy --json", 1))
        self.assertEqual(report["causes"], ["diagonal-only"])
        self.assert_refused("check eye --shape 2,3 --actual out.npy", "out.npy", "shape")

    def test_compare(self) -> None:
        (self.folder / "near.bin").write_bytes(pack("<f4", [3, 0.5, -1 - 2.0**-22]))
        (self.folder / "copy.npy").write_bytes(self.read("b.npy"))
        self.assertRegex(self.output("compare b.npy copy.npy"), r"\APASSED")
        self.output("compare b.npy near.bin --accept ulp:2")
        report = json.loads(self.output("compare b.npy near.bin --accept ulp:1 --json", 1))
        keys = ("passed", "elements", "mismatches", "max_ulp")
        self.assertEqual([report[key] for key in keys], [False, 3, 1, 2])
        self.assertNotIn("causes", report)

    def test_a_given_tensor_is_no_output(self) -> None:
        # A kernel that leaves this tensor as it is would be right.
        self.save("x.npy", "<f4", (2,), [1, -1])
        (self.folder / "copy.npy").write_bytes(self.read("x.npy"))
        os.symlink("x.npy", self.folder / "soft.npy")
        os.link(self.folder / "x.npy", self.folder / "hard.npy")
        for start, role in (
            ("compare x.npy", "the expected tensor x.npy"),
            ("check inv x.npy --actual", "the input x.npy"),
            ("check inv copy.npy --prefill x.npy --actual", "the prefill x.npy"),
        ):
            for name in ("x.npy", "./x.npy@float32", "soft.npy", "hard.npy"):
                self.assert_refused(f"{start} {name}", name, role)
        self.output("check inv x.npy --actual copy.npy")
        for name, members in (("one.npz", "a"), ("two.npz", "ab")):
            with zipfile.ZipFile(self.folder / name, "w") as archive:
                for member in members:
                    archive.writestr(f"{member}.npy", self.read("x.npy"))
        self.output("compare two.npz@a two.npz@b")
        for pair in ("two.npz@a ./two.npz@a", "one.npz one.npz@a"):
            self.assert_refused(f"compare {pair}", "the expected tensor")

    def test_compare_rounds_a_wider_expected_tensor(self) -> None:
        # Each lies three quarters of the way from one float16 to the next.
        below = [1 + i * 2.0**-10 for i in range(100)]
        self.save("wide.npy", "<f8", (100,), [value + 0.75 * 2.0**-10 for value in below])
        self.save("nearest.npy", "<f2", (100,), [value + 2.0**-10 for value in below])
        self.save("cut.npy", "<f2", (100,), below)
        self.assert_refused("compare wide.npy nearest.npy", "float64", "float16")
        self.output("compare wide.npy nearest.npy --round-expected")
        line = "compare wide.npy cut.npy --round-expected"
        self.assertIn("truncating-cast", self.output(line, 1))
        self.output(f"{line} --allow truncating-cast")


class Gen(CommandTest):
    def test_each_format_holds_a_case_that_passes(self) -> None:
        for extension in ("npy", "safetensors", "bin"):
            flags = f"--dtype half,bf16 --shape 4x1 --shape 5 --seed 3 --format {extension}"
            self.output(f"gen Mul {flags} -o new/{extension}")
            case = json.loads(self.read(f"new/{extension}/case.json"))
            self.assertEqual(case["operator"], "mul")
            self.assertEqual(case["dtypes"], ["float16", "bfloat16"])
            self.assertEqual(case["shapes"], [[4, 1], [5]])
            a, b, golden = (
                f"new/{extension}/{n}.{extension}" for n in ("input_0", "input_1", "golden")
            )
            if extension == "bin":
                a, b = f"{a}@float16:4,1", f"{b}@bfloat16:5"
            self.output(f"check mul {a} {b} --actual {golden} --accept bits")
            if extension != "npy":
                self.output(f"compare new/npy/golden.npy {golden} --accept bits")

    def test_writes_only_the_operators_inputs(self) -> None:
        for op, flags, inputs, attributes in (
            ("eye", "--shape 2,2 --offset 1", [], {"offset": 1}),
            ("EyeV2", "--shape 2,2", ["input_0.npy"], {"offset": 0}),
            ("inv", "--shape scalar --data ordinary", ["input_0.npy"], {}),
            (
                "interleaved-mrope",
                "--shape 3,2,4 --sections 2,1,1",
                ["input_0.npy"],
                {"sections": [2, 1, 1]},
            ),
        ):
            self.output(f"gen {op} --dtype int32 {flags} -o {op}")
            names = sorted(os.listdir(self.folder / op))
            self.assertEqual(names, ["case.json", "golden.npy", *inputs])
            self.assertEqual(json.loads(self.read(f"{op}/case.json"))["attributes"], attributes)

    def test_the_seed_alone_picks_the_data(self) -> None:
        line = "gen inv --dtype float --shape 99"
        self.output(f"{line} -o one")
        self.output(f"{line} --seed 0 --threads 1 --backend scalar -o same")
        self.output(f"{line} --seed 18446744073709551615 -o other")
        self.output(f"{line} --seed 010 --data ' Ordinary' --format NPY -o ten")
        case = json.loads(self.read("ten/case.json"))
        self.assertEqual((case["seed"], case["data"]), (10, "ordinary"))
        self.assertEqual(self.read("one/golden.npy"), self.read("same/golden.npy"))
        self.assertNotEqual(self.read("one/golden.npy"), self.read("other/golden.npy"))

    def test_long_work_prints_no_progress_into_a_pipe(self) -> None:
        text = self.output("gen inv --dtype float16 --shape 8000000 --threads 1 -o large")
        self.assertRegex(text, r"\Awrote [^\n\x1b]+\n\Z")


class Information(CommandTest):
    def test_show(self) -> None:
        words = "float32 [3] 3 0.5 -1 hex 40400000 3F000000 BF800000"
        self.assertEqual(self.output("show b.npy").split(), words.split())
        self.save("empty.npy", "<i4", (0, 2), [])
        self.assertEqual(self.output("show empty.npy"), "int32 [0, 2]\n")
        self.save("large.npy", "<i4", (100, 100), range(10000))
        text = self.output("show large.npy")
        self.assertLess(len(text.splitlines()), 25)
        self.assertEqual(text.split()[-1], "9999")

    def test_info(self) -> None:
        backends = json.loads(self.output("info --json"))["backends"]
        self.assertLessEqual({"scalar", "portable"}, set(backends))
        self.assertIn(", ".join(backends), self.output("info"))
        self.assertRegex(self.output("--version"), r"\Aexactops \d+\.\d+\.\d+\n\Z")

    def test_selftest(self) -> None:
        self.assertRegex(self.output("selftest"), r"\n[1-9]\d* passed, 0 failed\n\Z")

    def test_every_help_has_an_example_that_works(self) -> None:
        for name in ("y.npy", "dy.npy", "golden.npy", "device.npy"):
            self.save(name, "<f4", (1,), [1])
        (self.folder / "device.bin").write_bytes(pack("<f4", [0.5]))
        (self.folder / "x.bin").write_bytes(bytes(12))
        for subcommand in ("", *SUBCOMMANDS):
            text = self.output(f"{subcommand} --help")
            example = text.split("Example:\n")[1].lstrip()
            self.assertTrue(example.startswith(f"exactops {subcommand}"), example)
            self.output(example.removeprefix("exactops "))


class Refusals(CommandTest):
    def test_bad_usage(self) -> None:
        gen = "gen inv --dtype float32 --shape 4 -o case"
        check = "check inv b.npy --actual b.npy"
        for line, *phrases in (
            ("", "subcommand"),
            ("frobnicate", "frobnicate", "selftest"),
            ("run inv a.npy", "--output"),
            ("run add a.npy b.npy -o c.npy", "'add'", "mul"),
            ("run mul a.npy -o c.npy", "2 inputs"),
            ("run inv a.npy -o c.txt", "c.txt", ".npy"),
            ("run inv a.npy -o missing/c.npy", "missing/c.npy"),
            ("run inv a.npy -o c.npy --backend gpu", "gpu", "scalar"),
            ("run inv a.npy -o c.npy --threads -1", "--threads"),
            ("run inv a.npy -o c.npy --float64 fast", "fast", "ieee"),
            ("run inv a.npy -o c.npy --offset 1", "--offset"),
            ("run inv a.npy -o c.npy --dtype half", "--dtype"),
            ("run eye --shape 2,2 -o c.npy", "--dtype"),
            ("run eye --dtype int8 --shape 4 -o c.npy", "rank"),
            ("run eye --dtype int8 --shape 2,2 --offset 1.5 -o c.npy", "1.5"),
            ("run eye --dtype int8 --shape 4294967296,4294967296 -o c.npy", "4294967296"),
            ("run eye --dtype complex32 --shape 2,2 -o c.safetensors", "complex32"),
            ("run interleaved-mrope a.npy -o c.npy", "--sections"),
            ("run interleaved-mrope a.npy --sections 1,2 -o c.npy", "'1,2'"),
            ("gen interleaved-mrope --dtype int8 --shape 3,1,1 --sections 1,-2,3 -o case", "-2"),
            (f"{check} --accept ulp", "ulp:N"),
            (f"{check} --allow luck", "luck", "flush-subnormals"),
            ("compare b.npy b.npy --accept ascend950", "check"),
            ("compare b.npy b.npy --accept rounding", "only the expected result"),
            (f"{gen} --seed -1", "--seed"),
            (f"{gen} --seed 18446744073709551616", "--seed"),
            (f"{gen} --guard ''", "--guard"),
            (f"{gen} --data soft", "ordinary"),
            (f"{gen} --format csv", "safetensors"),
            ("gen inv --dtype int8 --shape 4 -o case", "int8"),
            ("gen inv --dtype float32 --shape 4 -o a.npy", "a.npy"),
            ("gen mul --dtype complex32 --shape 4 --format safetensors -o case", "complex32"),
            ("show a.npy b.npy", "b.npy"),
            ("show 'two\nlines.npy'", "lines.npy"),
        ):
            self.assert_refused(line, *phrases)

    def test_every_subcommand_names_a_broken_file(self) -> None:
        (self.folder / "cut 张.npy").write_bytes(self.read("b.npy")[:-1])
        (self.folder / "empty.safetensors").touch()
        self.save("huge.npy", "<f4", (1 << 50,), [1])
        os.mkfifo(self.folder / "pipe.npy")
        for name, cause in (
            ("cut 张.npy", "truncated"),
            ("empty.safetensors", "empty"),
            ("huge.npy", "contradicts the shape"),
            ("gone.npy", "No such file"),
            ("pipe.npy", "regular file"),
        ):
            for line in (
                "show {}",
                "run mul a.npy {} -o a.npy",
                "check inv {} --actual b.npy",
                "check inv b.npy --actual {}",
                "compare {} b.npy",
                "compare b.npy {}",
            ):
                self.assert_refused(line.format(shlex.quote(name)), f"{name}: ", cause)

    def test_files_that_do_not_go_together(self) -> None:
        self.save("half.npy", "<f2", (3,), [1, 2, 3])
        (self.folder / "short.bin").write_bytes(bytes(8))
        self.assert_refused("run atan-grad a.npy b.npy -o c.npy", "b.npy", "[2, 3]", "[3]")
        for start in ("check inv b.npy --actual", "compare b.npy"):
            self.assert_refused(f"{start} a.npy", "a.npy", "shape", "[2, 3]", "[3]")
            self.assert_refused(f"{start} half.npy", "half.npy", "dtype", "float16", "float32")
            self.assert_refused(f"{start} short.bin", "short.bin", "12 bytes")


if __name__ == "__main__":
    main()
