"""The reports' pages as Chromium draws them. tools/test_browser.sh runs this."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from support import python

import exactops as eo

MARKUP = "</title></style></pre></script><script>alert(1)</script><img src=gone.png>&amp;"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(params=["light", "dark"])
def show(request, browser, tmp_path):
    """Opens a page. The test fails if it logs anything, or asks for any other file."""
    page = browser.new_page(color_scheme=request.param, viewport={"width": 1000, "height": 900})
    events = []
    for event in ("console", "pageerror", "dialog", "request"):
        page.on(event, lambda what: events.append(getattr(what, "url", what)))

    def open_page(html):
        file = tmp_path / "page.html"
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert events == [(tmp_path / "page.html").as_uri()]


def luminance(pixels):
    """As WCAG defines it, of RGB values from 0 to 255."""
    value = np.asarray(pixels) / 255
    linear = np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def marked_pixels(grid):
    """Where a grid stands out from its first pixel by lightness alone, with WCAG's 3 to 1."""
    shot = grid.locator("rect").screenshot(style="circle { display: none }")
    # The outermost pixels may be partly outside the grid.
    light = luminance(Image.open(io.BytesIO(shot)).convert("RGB"))[1:-1, 1:-1] + 0.05
    return np.maximum(light / light[0, 0], light[0, 0] / light) >= 3


def assert_is_block(marked, rows, columns):
    """The marked pixels fill a block, whose edges are at these shares of the height and width."""
    found = np.nonzero(marked)
    for indices, length, shares in zip(found, marked.shape, (rows, columns)):
        edges = indices.min(), indices.max() + 1
        assert edges == pytest.approx(np.multiply(shares, length), abs=2)
    assert len(found[0]) == np.prod(np.ptp(found, axis=1) + 1) >= 16


def check_copy(axes, shape, wrong):
    reference = eo.Reference(lambda x: x, inputs={"x": axes}, outputs={"out": axes})
    x = np.ones(shape, np.float32)
    out = x.copy()
    out[wrong] = 7
    return eo.check(reference, [x], out, accept="exact")


def test_a_wrong_tile_is_drawn_in_its_place(show):
    page = show(check_copy("M N", (256, 1024), np.s_[64:128, 640:768]).html)
    grid = page.locator("svg")
    assert_is_block(marked_pixels(grid), (64 / 256, 128 / 256), (640 / 1024, 768 / 1024))
    assert grid.locator(".rows").text_content() == "M = 256"
    assert grid.locator(".columns").text_content() == "N = 1,024"
    # The tile starts where the axes say 64 and 640.
    tile = grid.locator("g").bounding_box()
    row, column = (grid.get_by_text(index, exact=True).bounding_box() for index in ("64", "640"))
    assert row["y"] + row["height"] / 2 == pytest.approx(tile["y"], abs=2)
    assert column["x"] + column["width"] / 2 == pytest.approx(tile["x"], abs=2)


def test_one_wrong_element_among_millions_shows(show):
    expected = np.ones((2048, 4096), np.int8)
    actual = expected.copy()
    actual[1500, 100] = 7
    grid = show(eo.compare(expected, actual).html).locator("svg")
    # It lies in row 46 and column 1 of the 64 by 64 cells.
    assert_is_block(marked_pixels(grid), (46 / 64, 47 / 64), (1 / 64, 2 / 64))
    assert grid.locator("circle").count() == 1


def test_each_further_axis_has_a_strip(show):
    grids = show(check_copy("B T H D", (2, 32, 4, 16), np.s_[1, 8:16, 2, 12:]).html).locator("svg")
    assert grids.locator(".columns").all_text_contents() == ["D = 16", "B = 2", "H = 4"]
    assert_is_block(marked_pixels(grids.nth(0)), (8 / 32, 16 / 32), (12 / 16, 1))
    assert_is_block(marked_pixels(grids.nth(1)), (0, 1), (1 / 2, 1))
    assert_is_block(marked_pixels(grids.nth(2)), (0, 1), (2 / 4, 3 / 4))


def test_a_users_message_stays_text(show):
    def kernel(x, out):
        raise ValueError(MARKUP)

    page = show(eo.sweep("inv", kernel, dtypes=["float32"], shapes=[(4,), (9,)]).html)
    assert page.locator("p", has_text=MARKUP).count() == 1
    assert "</title></style>" in page.title()
    assert page.locator("script, img").count() == 0


def test_the_index_of_a_pytest_run(show, tmp_path):
    (tmp_path / "test_it.py").write_text(f"""
import exactops as eo, pytest
@pytest.mark.parametrize("name", [{MARKUP!r}])
def test_it(name):
    eo.assert_conforms("inv", lambda x, out: x, dtypes=["float32"], shapes=[(9,)])
""")
    python("", "-m", "pytest", "-p", "_exactops_pytest", "--exactops-report=out", cwd=tmp_path)
    page = show((tmp_path / "out/index.html").read_text(encoding="utf-8"))
    assert page.locator("a").text_content() == f"test_it.py::test_it[{MARKUP}]"
    assert (tmp_path / "out" / page.locator("a").get_attribute("href")).is_file()
    assert page.locator("script, img").count() == 0
