"""The pytest plugin, in runs of pytest of its own."""

import importlib.metadata
import os
import re
import shlex
import subprocess
import sys

import pytest
from support import command

import exactops as eo

pytest_plugins = ["pytester"]

KERNELS = """
import numpy as np, pytest
import exactops as eo

DOUBLE = eo.Reference(lambda x: 2 * x, inputs={"x": "M N"}, outputs={"y": "M N"}, name="double")
SMALL = {"dtypes": ["float32"], "shapes": [(2, 8), (3, 40)]}

def right(x, y):
    y[...] = 2 * x

def short(x, y):
    y[:, :32] = 2 * x[:, :32]
"""

TWO_SWEEPS = """
def test_right():
    eo.assert_conforms(DOUBLE, right, **SMALL)

@pytest.mark.parametrize("name", ["it's <b>"])
def test_short(name):
    eo.assert_conforms(DOUBLE, short, **SMALL)
"""


@pytest.fixture
def run(monkeypatch, request):
    """Runs pytest with the plugin and no other, on these tests if any are given."""
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(os.path.abspath, sys.path)))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    # pytester changes the working directory, so it comes after the paths are made absolute.
    pytester = request.getfixturevalue("pytester")

    def run_pytest(*arguments, tests=None):
        if tests:
            pytester.makepyfile(test_it=KERNELS + tests)
        return pytester.runpytest_subprocess("-p", "_exactops_pytest", *arguments, timeout=300)

    run_pytest.pytester = pytester
    return run_pytest


def remark(result, label):
    """The words of the summary's only line with this label."""
    (line,) = re.findall(
        rf"^ +{label} +(.*)", result.stdout.str().split(" exactops =")[1], re.MULTILINE
    )
    return shlex.split(line)


def test_the_wheel_has_the_entry_point():
    try:
        entries = importlib.metadata.distribution("exactops").entry_points
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("exactops is not installed from a wheel")
    (entry,) = entries.select(group="pytest11")
    assert entry.name == "exactops" and entry.load().__name__ == "_exactops_pytest"


def test_a_run_without_sweeps_imports_and_prints_nothing_of_ours(run):
    run.pytester.makepyfile("""
        import sys
        def test_it():
            assert "_exactops_pytest" in sys.modules
            assert not {"exactops", "numpy"} & sys.modules.keys()
    """)
    result = run()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= exactops =*")


def test_a_keyword_wins_over_an_option_and_that_over_the_ini_file(run):
    def ids(**options):
        return [case.id for case in eo.cases("inv", dtypes=["float32"], **options)]

    run.pytester.makeini("[pytest]\nexactops_effort = smoke\nexactops_seed = 5")
    tests = f"""
def listed(**options):
    return [case.id for case in eo.cases("inv", dtypes=["float32"], **options)]

COLLECTED = listed()

def test_it(pytestconfig):
    smoke = {{"0": {ids(effort="smoke", seed=0)}, None: {ids(effort="smoke", seed=5)}}}
    assert COLLECTED == smoke[pytestconfig.option.exactops_seed]
    assert {{each.id for each in eo.sweep("inv", lambda x, out: 1 // 0, dtypes=["float32"]).failures
            }} >= set(COLLECTED)
    assert listed(effort="standard", seed=9) == {ids(effort="standard", seed=9)}
    assert listed(seed=0) == smoke["0"]
    assert listed(ids=smoke["0"][:1]) == smoke["0"][:1]
"""
    assert ids(effort="smoke", seed=0) != ids(effort="smoke", seed=5)
    run(tests=tests).assert_outcomes(passed=1)
    run("--exactops-seed=0").assert_outcomes(passed=1)


@pytest.mark.parametrize("option", ["effort=quick", "seed=-1", f"seed={2**64}"])
def test_a_bad_option_is_refused(run, option):
    result = run(f"--exactops-{option}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--exactops-{} is '{}'*".format(*option.split("="))])


@pytest.mark.parametrize("workers", [[], ["-p", "xdist.plugin", "-n2"]])
def test_the_summary_and_the_files(run, workers):
    result = run(*workers, "--exactops-seed=3", "--exactops-report=out", tests=TWO_SWEEPS)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.re_match_lines(
        [
            r"=+ exactops =+",
            r"passed  test_it.py::test_right  double, \d+ cases, 0 declined, margin 0$",
            r"failed  test_it.py::test_short\[it's <b>\]  double, \d+ of \d+ cases, .*: unwritten$",
        ],
        consecutive=True,
    )
    out = run.pytester.path / "out"
    pages = re.findall('<a href="(.*?)">', (out / "index.html").read_text())
    titles = [re.search(r"<title>(\w+)", (out / page).read_text())[1] for page in pages]
    assert titles == ["FAILED", "PASSED"]

    check = remark(result, "saved")
    checked = subprocess.run([command(), *check[1:]], capture_output=True, text=True, check=False)
    assert checked.returncode == 1 and "unwritten" in checked.stdout

    again = run(*remark(result, "rerun")[1:])
    again.assert_outcomes(failed=1)
    (smallest,) = set(re.findall(r"smallest +(\S+\.seed3)", result.stdout.str()))
    assert smallest in again.stdout.str()


def test_cases_that_are_tests_of_their_own_share_a_line(run):
    tests = """
def picky(x, y):
    if len(x) == 2:
        raise eo.Unsupported("two rows")
    right(x, y)

@pytest.mark.parametrize("case", eo.cases(DOUBLE, **SMALL), ids=str)
def test_each(case):
    case.assert_conforms(short)

def test_ignores_the_verdict():
    eo.sweep(DOUBLE, picky, **SMALL)
"""
    result = run("--exactops-report=out", tests=tests)
    outcomes = result.parseoutcomes()
    failed, cases = outcomes["failed"], outcomes["failed"] + outcomes["passed"] - 1
    result.stdout.re_match_lines(
        [
            rf"failed  test_it.py::test_each  double, {failed} of {cases} cases, 0 declined",
            r" +rerun pytest 'test_it.py::test_each\[double",
            r" +saved exactops check ",
            rf"failed  \S+ignores_the_verdict  double, \d+ cases, {cases - failed} declined",
            r" +note  The sweep failed, but its test did not.",
        ],
        consecutive=True,
    )
    assert len(list(run.pytester.path.glob("out/*/case.json"))) == 1


@pytest.mark.parametrize("style", ["auto", "short"])
def test_a_traceback_has_only_the_users_frames(run, style):
    tests = """
def test_sweep():
    eo.assert_conforms(DOUBLE, short, **SMALL)

def test_case():
    eo.cases(DOUBLE, **SMALL)[-1].assert_conforms(lambda x, y: None)

def test_bad_option():
    eo.assert_conforms(DOUBLE, right, accept="lax")
"""
    result = run(f"--tb={style}", tests=tests)
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*eo.assert_conforms(DOUBLE, short, *", "E *FAILED *unwritten*"])
    assert set(re.findall(r"(\w+\.py):\d+", result.stdout.str())) == {"test_it.py"}


def test_the_report_replaces_only_its_own_files(run):
    run.pytester.makeini("[pytest]\nexactops_report = out")
    out = run.pytester.path / "out"
    run(tests=TWO_SWEEPS)
    (page,) = out.glob("test_right-*.html")
    (case,) = [each for each in out.iterdir() if each.is_dir()]
    assert "Not saved" not in run().stdout.str()

    page.write_text("mine")
    for file in case.iterdir():
        file.unlink()
    (case / "input_x.npy").write_text("mine")
    result = run()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines([f"*Not saved: *{page.name}*", "*Not saved: *input_x.npy*"])
    assert page.read_text() == (case / "input_x.npy").read_text() == "mine"

    (out / "index.html").write_text("mine")
    result = run()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*index.html is not from --exactops-report*"])
    assert (out / "index.html").read_text() == "mine"
