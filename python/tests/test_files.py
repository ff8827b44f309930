"""generate by id, and suites that Python writes and the command checks."""

import json
import subprocess

import numpy as np
import pytest
from support import bits, command

import exactops as eo


def tensors_of(case):
    names = json.loads((case / "case.json").read_text())["inputs"]
    return [np.load(case / name) for name in names]


def run_kernel(directory, ids, kernel):
    for case in ids:
        with np.errstate(all="ignore"):
            np.save(directory / case / "actual.npy", kernel(*tensors_of(directory / case)))


def check(directory, *flags):
    line = [command(), "check", directory, *flags]
    result = subprocess.run(line, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize("op", ["mul", np.subtract])
def test_an_id_gives_the_tensors_that_the_kernel_saw(op):
    seen = []

    def kernel(a, b, out):
        seen.append([bits(a), bits(b)])

    cases = eo.cases(op, dtypes=["float32"], shapes=[(3, 4)], layouts="all", seed=2)
    for case in {case.id.split(".")[3]: case for case in cases}.values():
        seen.clear()
        case.run(kernel)
        made = eo.generate(op, id=case.id)
        assert [bits(each) for each in made.inputs] == seen[0], case.id
        # An aliased subtraction gives only zeros, which is right but no pass.
        assert eo.check(op, made.inputs, made.golden).mismatches == 0
        assert bool(made.warnings) == (".contiguous." not in case.id)


@pytest.mark.parametrize("keyword", [{"dtypes": "int8"}, {"seed": 1}, {"data": "ordinary"}])
def test_an_id_goes_with_no_other_choice(keyword):
    with pytest.raises(eo.Error, match="the id fixes it"):
        eo.generate("inv", id="inv.float32.5.contiguous.hard0", **keyword)


def test_an_id_of_another_operator():
    with pytest.raises(eo.Error, match="not one of mul"):
        eo.generate("mul", id="inv.float32.5.contiguous.hard0")


def test_the_librarys_operators_stay_at_version_1(tmp_path):
    options = {"dtypes": ["float32"], "shapes": [(300,)]}
    ids = eo.write_suite("inv", tmp_path, **options)
    assert ids == [case.id for case in eo.cases("inv", **options)]
    assert json.loads((tmp_path / ids[0] / "case.json").read_text())["format_version"] == 1
    run_kernel(tmp_path, ids, np.reciprocal)
    assert check(tmp_path)[0] == 0


def test_write_suite_loses_no_file(tmp_path):
    options = {"dtypes": ["float32"], "shapes": [(300,)]}
    ids = eo.write_suite("inv", tmp_path, **options)
    run_kernel(tmp_path, ids, np.reciprocal)
    with pytest.raises(eo.Error, match="overwrite=True"):
        eo.write_suite("inv", tmp_path, **options)
    assert check(tmp_path)[0] == 0
    eo.write_suite("inv", tmp_path, overwrite=True, **options)
    assert list(tmp_path.rglob("actual.*")) == []

    mine = tmp_path / ids[-1] / "golden.bin"
    mine.write_text("mine")
    with pytest.raises(eo.Error, match="did not write"):
        eo.write_suite("inv", tmp_path, format="bin", overwrite=True, **options)
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(("options", "guard"), [({}, 256), ({"guard": 0}, 0)])
def test_raw_files_have_a_guard_by_default(tmp_path, options, guard):
    ids = eo.write_suite(
        "inv", tmp_path, dtypes=["float32"], shapes=[(5,)], format="bin", **options
    )
    assert (tmp_path / ids[0] / "prefill.bin").stat().st_size == 20 + guard


def select(mask, yes, no, unused):
    return np.where(mask > 1, yes, no)


def test_a_reference_of_four_inputs(tmp_path):
    ids = eo.write_suite(select, tmp_path, dtypes=["float32"], shapes=[(300,)], data="ordinary")
    run_kernel(tmp_path, ids, select)
    assert check(tmp_path)[0] == 0
    run_kernel(tmp_path, ids, lambda mask, yes, no, unused: select(mask, no, yes, unused))
    status, text = check(tmp_path, "--json")
    report = json.loads(text)
    assert (status, len(report["failures"])) == (1, len(ids))
    failure = report["failures"][0]
    first = failure["report"]["first"]
    shown = [(each["name"], int(each["hex"], 16)) for each in first["inputs"]]
    stored = [bits(each)[first["position"]] for each in tensors_of(tmp_path / failure["id"])]
    assert shown == list(zip(["mask", "yes", "no", "unused"], stored, strict=True))


def test_a_reference_that_has_a_library_operators_name(tmp_path):
    reference = eo.Reference(np.subtract, broadcast=True, name="mul")
    ids = eo.write_suite(reference, tmp_path, dtypes=["float16"], shapes=[[(9, 1), (40,)]])
    run_kernel(tmp_path, ids, np.subtract)
    assert check(tmp_path)[0] == 0
    run_kernel(tmp_path, ids, np.multiply)
    assert check(tmp_path)[0] == 1


def test_a_reference_that_is_not_elementwise(tmp_path):
    def row_max(x):
        return x.max(axis=-1)

    reference = eo.Reference(row_max, elementwise=False)
    ids = eo.write_suite(reference, tmp_path, dtypes=["float32"], shapes=[(40, 3)], data="ordinary")
    run_kernel(tmp_path, ids, row_max)
    assert check(tmp_path)[0] == 0
    run_kernel(tmp_path, ids, lambda x: row_max(x[:, :2]))
    assert check(tmp_path)[0] == 1


def test_a_damaged_golden_is_refused_even_if_the_output_matches_it(tmp_path):
    ids = eo.write_suite(np.negative, tmp_path, dtypes=["float32"], shapes=[(300,)])
    run_kernel(tmp_path, ids, np.negative)
    golden = np.load(tmp_path / ids[0] / "golden.npy")
    golden.view(np.uint32)[7] ^= 1 << 31
    for name in ("golden.npy", "actual.npy"):
        np.save(tmp_path / ids[0] / name, golden)
    status, text = check(tmp_path)
    assert status == 2
    assert "golden.npy does not have the checksum" in text


def test_a_case_of_another_reference_is_refused(tmp_path):
    options = {"dtypes": ["float32"], "shapes": [(300,)]}
    own = eo.write_suite(np.negative, tmp_path / "a", **options)[0]
    other = eo.write_suite(np.abs, tmp_path / "b", **options)[0]
    (tmp_path / "a" / own).rename(tmp_path / "gone")
    (tmp_path / "b" / other).rename(tmp_path / "a" / own)
    assert f"another case, {other}" in check(tmp_path / "a")[1]


@pytest.mark.parametrize(
    ("op", "options", "message"),
    [
        ("inv", {"format": "csv"}, "safetensors"),
        ("inv", {"guard": -1}, "a guard has 0 to"),
        (lambda x: 1 // 0, {}, "ZeroDivisionError"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, op, options, message):
    with pytest.raises(eo.Error, match=message):
        eo.write_suite(op, tmp_path / "suite", **options)
    assert list(tmp_path.iterdir()) == []
