#!/usr/bin/env python3
"""Makes docs/images/report.png: the top of the page for a fused kernel that fails.

After tools/test_browser.sh, run it as
PYTHONPATH=build/release/python build/browser/bin/python tools/report_picture.py
"""

import io
import shutil
from pathlib import Path

import numpy as np
import numpy.typing as npt
from PIL import Image
from playwright.sync_api import sync_playwright

import exactops as eo

Array = npt.NDArray[np.floating]


def add_rms_norm(x: Array, residual: Array, w: Array, eps: float) -> tuple[Array, Array]:
    total = x + residual
    return total / np.sqrt((total * total).mean(-1, keepdims=True) + eps) * w, total


ADD_RMS_NORM = eo.Reference(
    add_rms_norm,
    inputs={"x": "M N", "residual": "M N", "w": "N"},
    outputs={"out": "M N", "residual": "M N"},
    scalars={"eps": [1e-6]},
)


def kernel(x: Array, residual: Array, w: Array, out: Array, eps: float) -> None:
    """Stores tiles of 16 by 32, and leaves out the one that is partial along both axes."""
    result, residual[...] = add_rms_norm(x, residual, w, eps)
    rows, columns = len(x) // 16 * 16, len(w) // 32 * 32
    out[:rows] = result[:rows]
    out[:, :columns] = result[:, :columns]


def main() -> None:
    report = eo.sweep(ADD_RMS_NORM, kernel, dtypes=["float32"])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 924, "height": 2000})
        page.set_content(report.html)
        end = page.get_by_text("The whole report").bounding_box()["y"]
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 924, "height": end})
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(128)
    picture.save(Path(__file__).parents[1] / "docs/images/report.png", optimize=True)


if __name__ == "__main__":
    main()
