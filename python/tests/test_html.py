"""What the reports' pages say. tests/browser has how they look."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from support import command

import exactops as eo

DOUBLE = eo.Reference(lambda x: 2 * x, inputs={"x": "M N"}, outputs={"y": "M N"})


def body_of(html):
    return ElementTree.fromstring(re.search("<body>.*</body>", html, re.DOTALL)[0])


def text_of(element):
    return "".join(element.itertext())


def rows_of(html, table):
    return {row[0].text: row[1] for row in body_of(html).findall(f".//table[@class='{table}']/tr")}


def bars_of(html):
    bars = {label: list(map(text_of, cell)) for label, cell in rows_of(html, "histogram").items()}
    return {label: counts for label, counts in bars.items() if counts}


def cells_of(grid):
    """The shade of each cell that has wrong elements, by its row and column."""
    return {
        (int(row), int(column)): path.get("class")
        for path in grid.findall("g/path")
        for column, row in re.findall(r"M(\d+) (\d+)", path.get("d"))
    }


def test_a_notebook_shows_the_page_which_has_the_whole_text():
    x = np.arange(1, 9, dtype=np.float32)
    for report in (
        eo.check("inv", [x], 1 / x),
        eo.check("inv", [x], x),
        eo.sweep("inv", np.reciprocal, dtypes=["float32"], effort="smoke"),
        eo.sweep("inv", np.negative, dtypes=["float32"], effort="smoke"),
    ):
        assert report._repr_html_() == report.html
        body = body_of(report.html)
        assert body.find(".//pre").text == report.text
        assert text_of(body.find(".//h1")).split() == report.text.splitlines()[0].split()
        assert (body.find(".//svg") is None) == report.passed
    assert report.failures[0].report._repr_html_() is None


@pytest.mark.parametrize(
    ("shape", "wrong", "grids"),
    [
        ((), (), [{(0, 0): "all"}]),
        ((1025,), 1024, [{(0, 32): "all"}]),
        ((200,), np.s_[4:11], [{(0, 1): "all", (0, 2): "most"}]),
        ((70_000, 1), (69_999, 0), [{(34, 0): "some"}]),
        ((3, 1, 2, 5), (2, 0, 1, 3), [{(2, 3): "most"}, {(0, 1): "some"}]),
        ((40, 50, 30), np.s_[::39, 49, 7], [{(0, 49): "some", (39, 49): "some"}, {(0, 7): "some"}]),
    ],
)
def test_the_map_of_any_rank(shape, wrong, grids):
    actual = np.ones(shape, np.int8)
    actual[wrong] = 5
    html = eo.compare(np.ones(shape, np.int8), actual).html
    assert list(map(cells_of, body_of(html).iter("svg"))) == grids


def test_the_map_and_the_histogram_tell_rejected_elements_from_accepted_ones():
    expected = np.ones(10, np.float32)
    actual = (expected.view(np.int32) + np.int32([0, 1, 1, 0, 0, 3, 0, 9, 0, 0])).view(np.float32)
    html = eo.compare(expected, actual, accept="ulp:4").html
    assert cells_of(body_of(html).find(".//svg")) == {(0, 7): "all"}
    assert bars_of(html) == {"equal": ["6"], "1": ["2"], "3-15": ["1", "1 wrong"]}


def test_a_pass_has_a_histogram_of_all_its_elements():
    calls = []

    def kernel(x, y):
        calls.append(y.size)
        y[...] = 2 * x

    report = eo.sweep(DOUBLE, kernel, dtypes=["float32"], effort="smoke")
    assert report.passed and len(calls) == report.cases
    assert bars_of(report.html) == {"correctly rounded": [f"{sum(calls):,}"]}


def test_an_error_beyond_the_bound_is_in_the_histogram():
    x = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
    y = 2 * x
    y[1, 1] += 1
    bars = bars_of(eo.check(DOUBLE, [x], y).html)
    assert bars == {"correctly rounded": ["5"], "over 4": ["1 wrong"]}


def test_the_sizes_that_pass_and_fail():
    def kernel(x, y):
        y[...] = 2 * x if x.shape[1] <= 8 else np.nan

    shapes = [(2, 8), (3, 8), (3, 9), (5, 2000)]
    rows = rows_of(eo.sweep(DOUBLE, kernel, dtypes=["float32"], shapes=shapes).html, "sizes")
    verdicts = {name: {each.text: each.get("class") for each in row} for name, row in rows.items()}
    assert verdicts == {
        "M": {"2": "passes", "3": "mixed", "5": "fails"},
        "N": {"8": "passes", "9": "fails", "2,000": "fails"},
        "dtype": {"float32": "mixed"},
    }


@pytest.mark.parametrize(
    ("fails", "start"),
    [
        (lambda size: size > 100, [("1 to 100", "passes"), ("101 to 130", "fails")]),
        (lambda size: size % 2, [("1 to 2", "mixed"), ("3 to 4", "mixed")]),
    ],
)
def test_many_sizes_share_labels(fails, start):
    def kernel(x, out):
        out[...] = 7 if fails(x.size) else 1 / x

    shapes = [(size,) for size in range(1, 131)]
    report = eo.sweep("inv", kernel, dtypes=["float32"], shapes=shapes, data="ordinary")
    labels = rows_of(report.html, "sizes")["axis -1"]
    assert [(each.text, each.get("class")) for each in labels[:2]] == start


def test_the_page_stays_small():
    expected = np.zeros((2**13, 2**13), np.int8)
    actual = expected.copy()
    actual[::128, ::128] = 1
    html = eo.compare(expected, actual).html
    assert len(cells_of(body_of(html).find(".//svg"))) == 64 * 64
    assert len(html.encode()) < 100_000

    outputs = {f"y{k}": "M N" for k in range(16)}
    many = eo.Reference(lambda x: (x,) * 16, inputs={"x": "M N"}, outputs=outputs)
    x = np.ones((64, 64), np.float32)
    html = eo.check(many, [x], [-x for _ in outputs], accept="exact").html
    assert len(html.encode()) < 1_000_000
    assert "y15 is wrong too" in html


def test_the_command_writes_the_page_and_replaces_only_a_report(tmp_path):
    def check(arguments):
        line = [command(), "check", "inv", "x.npy", "--actual", "y.npy", *arguments.split()]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)

    for name in ("x.npy", "y.npy"):
        np.save(tmp_path / name, np.arange(1, 9, dtype=np.float32))
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "link.html").symlink_to(tmp_path / "y.npy")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for name in ("x.npy", "y.npy", "new.npy", "case.json", "notes", "link.html", "a --junit a"):
        result = check(f"--html {name}")
        assert result.returncode == 2 and "--html" in result.stderr
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before

    for name in ("out.html", "page", "page"):
        result = check(f"--html {name} --junit out.xml")
        assert result.returncode == 1
        assert body_of((tmp_path / name).read_text()).find(".//pre").text == result.stdout

    # A refusal must not leave the last run's verdict in place.
    for arguments in ("--accept lax", "--lax"):
        check("--html out.html")
        assert check(f"{arguments} --html out.html").returncode == 2
        text = text_of(body_of((tmp_path / "out.html").read_text()))
        assert text.startswith("ERROR") and "lax" in text
