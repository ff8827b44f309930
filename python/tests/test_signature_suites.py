"""Suites of a reference with a signature, which Python writes and the command checks."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from support import command

import exactops as eo
from exactops._files import write_case

FEW = {"dtypes": ["float32"], "effort": "smoke", "max_elements": 2000}


def add_rms_norm(x, residual, w, eps):
    total = x + residual
    return total / np.sqrt((total * total).mean(-1, keepdims=True) + eps) * w, total


NORM = eo.Reference(
    add_rms_norm,
    inputs={"x": "M N", "residual": "M N", "w": "N"},
    outputs={"out": "M N", "residual": "M N"},
    scalars={"eps": [1e-6, 1e-5]},
)
ONE = "add_rms_norm.float32.M=3+N=37.eps=1e-06.contiguous.normal0"


def check(directory, *flags):
    line = [command(), "check", directory, *flags]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def run_harness(directory, kernel):
    """Runs the kernel from case.json alone. Returns what `eo.check` needs to judge the same call."""
    case = json.loads((directory / "case.json").read_text())

    def load(entry):
        path = directory / entry["file"]
        data = np.load(path) if path.suffix == ".npy" else np.fromfile(path, np.uint8)
        return data.view(entry["dtype"]).reshape(entry["shape"])

    inputs = [load(entry) for entry in case["inputs"]]
    outputs = []
    for entry, result in zip(case["outputs"], kernel(*inputs, **case["scalars"]), strict=True):
        outputs.append(np.asarray(result).astype(entry["dtype"]))
        if guard := entry["prefill"]["guard"]:
            before = (directory / entry["prefill"]["file"]).read_bytes()
            path = directory / f"actual_{entry['name']}.bin"
            path.write_bytes(outputs[-1].tobytes() + before[-guard:])
        else:
            np.save(directory / f"actual_{entry['name']}.npy", outputs[-1])
    return {"inputs": inputs, "actual": outputs, "scalars": case["scalars"]}


def one_case(directory, kernel=add_rms_norm, **options):
    eo.write_suite(NORM, directory, ids=[ONE], **options)
    run_harness(directory / ONE, kernel)
    return directory / ONE


def wrong_eps(x, residual, w, eps):
    return add_rms_norm(x, residual, w, 10 * eps)


def rounded_residual(x, residual, w, eps):
    out, total = add_rms_norm(x, residual, w, eps)
    return out, total.astype(np.float16)


@pytest.mark.parametrize("format", ["npy", "bin"])
def test_the_verdict_from_files_is_that_of_check(tmp_path, format):
    ids = eo.write_suite(NORM, tmp_path / "s", format=format, **FEW)
    for kernel in (add_rms_norm, wrong_eps, rounded_residual):
        calls = {case: run_harness(tmp_path / "s" / case, kernel) for case in ids}
        failing = [case for case in ids if not eo.check(NORM, **calls[case])]
        assert bool(failing) == (kernel is not add_rms_norm)
        status, text = check(tmp_path / "s", "--json", "--junit", tmp_path / "out.xml")
        report = json.loads(text)
        assert (status, report["rule"]) == (int(bool(failing)), "rounding")
        assert sorted(each["id"] for each in report["failures"]) == sorted(failing)
        tests = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        assert [each.get("name") for each in tests if each.find("failure") is not None] == failing


def test_case_json_describes_the_call(tmp_path):
    directory = one_case(tmp_path, format="bin")
    case = json.loads((directory / "case.json").read_text())
    assert (case["format_version"], case["accept"]) == (3, "rounding")
    assert (case["dims"], case["scalars"]) == ({"M": 3, "N": 37}, {"eps": 1e-6})
    w = {"name": "w", "dtype": "float32", "shape": [37], "axes": ["N"], "file": "input_w.bin"}
    assert case["inputs"][2] == w | {"is_dtype_fixed": False}
    assert [(each["golden"], each["in_place"]) for each in case["outputs"]] == [
        ("golden_out.bin", False),
        ("golden_residual.bin", True),
    ]
    before = (directory / "input_residual.bin").read_bytes()
    assert (directory / "prefill_residual.bin").read_bytes()[:-256] == before


def test_each_output_is_checked_and_named(tmp_path):
    case = one_case(tmp_path, rounded_residual, format="bin")
    status, text = check(case)
    assert status == 1
    assert "residual" in text

    run_harness(case, add_rms_norm)
    assert check(case)[0] == 0
    actual = case / "actual_residual.bin"
    right = actual.read_bytes()
    for wrong, phrase in [
        (right[:-256] + bytes(256), "out-of-bounds-write"),
        (right[:-256], "The output residual lacks the prefill's guard"),
    ]:
        actual.write_bytes(wrong)
        status, text = check(case)
        assert (status, phrase in text, "residual" in text) == (1, True, True), text
    actual.unlink()
    status, text = check(case, "--json")
    assert status == 1
    assert "The output residual is missing: there is no actual_residual.npy" in text
    actual.symlink_to(case / "golden_residual.bin")
    assert "the case's own golden_residual.bin" in check(case)[1]
    assert "has 2 outputs" in check(tmp_path, "--actual", "actual_out.bin")[1]


def test_no_file_is_lost_or_mistaken(tmp_path):
    case = one_case(tmp_path)
    (case / "actual_out.npy").rename(case / "actual_mine.npy")
    with pytest.raises(eo.Error, match=r"actual_residual\.npy.*overwrite=True"):
        eo.write_suite(NORM, tmp_path, ids=[ONE])
    (case / "golden_residual.bin").write_text("mine")
    with pytest.raises(eo.Error, match=r"golden_residual\.bin: gen did not write"):
        eo.write_suite(NORM, tmp_path, ids=[ONE], format="bin", overwrite=True)
    one_case(tmp_path, overwrite=True)
    assert (case / "golden_residual.bin").read_text() == "mine"
    assert check(case)[0] == 0

    (case / "actual_out.npy").unlink()
    (case / "actual_out.npy").symlink_to(case / "actual_mine.npy")
    assert "The output out is stale" in check(case)[1]
    np.save(case / "bound_out.npy", 2 * np.load(case / "bound_out.npy"))
    assert "bound_out.npy does not have the checksum" in check(case)[1]


def test_the_stored_rule_is_the_default(tmp_path):
    case = one_case(tmp_path / "a", rounded_residual, accept={"residual": "close:1e-3,1e-6"})
    assert check(case)[0] == check(tmp_path / "a")[0] == 0
    assert check(case, "--accept", "exact")[0] == 1
    status, text = check(case, "--accept", "rounding")
    assert (status, "stores the bounds" in text) == (2, True)

    case = one_case(tmp_path / "b", rounded_residual, accept="rounding:float16")
    assert check(case)[0] == 0
    status, text = check(case, "--accept", "rounding")
    assert (status, "those of the tolerance 'rounding:float16'" in text) == (2, True)


@pytest.mark.parametrize("op", [np.reciprocal, "inv"])
@pytest.mark.parametrize("accept", ["rounding", "ulp:1"])
def test_a_rule_is_stored_without_a_signature_too(tmp_path, op, accept):
    options = {"dtypes": ["float32"], "shapes": [(300,)], "data": "ordinary"}
    ids = eo.write_suite(op, tmp_path, accept=accept, **options)
    for ulps, status in [(1000, 1), (1, 0)]:
        for case in ids:
            result = 1 / np.load(tmp_path / case / "input_0.npy")
            np.save(tmp_path / case / "actual.npy", (result.view(np.int32) + ulps).view(np.float32))
        assert check(tmp_path)[0] == status
    assert check(tmp_path, "--accept", "exact")[0] == 1


def test_a_rule_for_the_sweeps_dtype_covers_an_output_of_another(tmp_path):
    outputs = {"out": eo.Arg("N", "float32")}
    reference = eo.Reference(lambda x: (x / 3,), inputs={"x": "N"}, outputs=outputs, name="third")
    case = "third.float16.N=99.contiguous.normal0"
    eo.write_suite(reference, tmp_path, ids=[case], accept={"float16": "close:1e-2,1e-6"})
    run_harness(tmp_path / case, lambda x: (x / np.float16(3),))
    assert check(tmp_path)[0] == 0
    assert check(tmp_path, "--accept", "ulp:1")[0] == 1


def test_cases_of_two_rules_are_not_checked_under_one(tmp_path):
    for name, accept in [("a", "ulp:9999"), ("b", "exact")]:
        shutil.copytree(one_case(tmp_path / name, accept=accept), tmp_path / "both" / name)
    assert "choose one tolerance with --accept" in check(tmp_path / "both")[1]


def scatter(cache, rows, slots):
    cache = cache.copy()
    cache[slots[slots >= 0]] = rows[slots >= 0] / 3
    return (cache,)


@pytest.mark.parametrize("accept", [None, "ulp:4"])
def test_elements_that_the_reference_leaves_alone_keep_their_bits(tmp_path, accept):
    slots = eo.Index("T", below="S", also=[-1], unique=True)
    inputs = {"cache": "S D", "rows": "T D", "slots": slots}
    reference = eo.Reference(scatter, inputs=inputs, outputs={"cache": "S D"})
    [case] = eo.write_suite(
        reference,
        tmp_path,
        ids=["scatter.float32.S=20+D=5+T=8.contiguous.normal0.slots=-1-some"],
        accept=accept,
    )

    def nudging(is_nudged):
        def kernel(cache, rows, slots):
            [result] = scatter(cache, rows, slots)
            result.view(np.int32)[is_nudged(np.isin(np.arange(20), slots))] += 1
            return (result,)

        return kernel

    run_harness(tmp_path / case, nudging(lambda is_written: is_written))
    assert check(tmp_path)[0] == 0
    run_harness(tmp_path / case, nudging(lambda is_written: ~is_written))
    status, text = check(tmp_path / case, "--json")
    assert (status, "of cache that the reference leaves alone" in text) == (1, True)


def quantise(x, limit, mode):
    scales = np.maximum(np.abs(x).max(-1), 1e-10) / 448
    return np.clip(x / scales[:, None], -448, 448), scales, scales.sum()


@pytest.mark.parametrize("format", ["npy", "bin"])
def test_fp8_a_rank_of_zero_and_scalars_that_json_lacks(tmp_path, format):
    outputs = {"q": eo.Arg("M N", "float8_e4m3fn"), "scales": "M", "total": ""}
    scalars = {"limit": [float("inf")], "mode": [None, "per row", True]}
    reference = eo.Reference(quantise, inputs={"x": "M N"}, outputs=outputs, scalars=scalars)
    ids = eo.write_suite(reference, tmp_path, format=format, **FEW)
    for case in ids:
        run_harness(tmp_path / case, quantise)
    assert check(tmp_path)[0] == 0
    for case in ids:
        run_harness(tmp_path / case, lambda x, **rest: quantise(np.abs(x), **rest))
    assert check(tmp_path)[0] == 1


@pytest.mark.parametrize(
    ("inputs", "scalars", "message"),
    [
        ({"a": "N", "A": "N"}, {}, r"input_a\.npy and input_A\.npy would be one name"),
        ({"../a": "N"}, {}, "has the name '../a'"),
        ({"a": "N"}, {name * 48: [1] for name in "bcdefg"}, "too long for a directory"),
    ],
)
def test_a_name_that_no_file_can_have_writes_nothing(tmp_path, inputs, scalars, message):
    def reference():
        return eo.Reference(
            lambda a, *_, **__: a, inputs=inputs, outputs={"b": "N"}, scalars=scalars
        )

    with pytest.raises(eo.Error, match=message):
        eo.write_suite(reference(), tmp_path / "s", **FEW)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"N": 37', '"N": 38', "as in the id"),
        ("1e-06\n", "1e-05\n", "is not a case's id"),
        ('"golden_out.npy"', '"../golden_out.npy"', "leads out"),
        ('"name": "out"', '"name": "../out"', "has the name"),
        ('"in_place": true', '"in_place": false', "in_place"),
    ],
)
def test_an_edited_case_json_is_refused(tmp_path, old, new, message):
    path = one_case(tmp_path) / "case.json"
    path.write_text(path.read_text().replace(old, new))
    status, text = check(path.parent)
    assert (status, message in text) == (2, True), text


@pytest.mark.parametrize("isolate", [False, True])
def test_a_case_is_saved_with_what_the_kernel_wrote(tmp_path, isolate):
    case = ONE.replace("contiguous", "padded")
    for function, status in [(rounded_residual, 1), (add_rms_norm, 0), (None, 1)]:

        def kernel(x, residual, w, out, eps, function=function):
            assert not x.flags.c_contiguous
            out[...], residual[...] = function(x, residual, w, eps)

        write_case(NORM, kernel, case, tmp_path, isolate=isolate, **FEW)
        found, text = check(tmp_path)
        assert (found, "is missing" in text) == (status, function is None), text
