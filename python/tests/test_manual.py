"""Runs the examples of the README and of the manual, as they stand on their pages."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support import command, python

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} example"
    return found


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(source, id=f"{page}-{number}")
        for page in ("README.md", "docs/sweep.md", "docs/rounding.md")
        for number, source in enumerate(blocks(page, "python"), 1)
    ],
)
def test_a_python_example(source):
    result = python(source)
    assert result.returncode == 0, result.stderr


def anchors(page):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"^```.*?^```$", "", text, flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)$", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        links = re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
        for path, anchor in links:
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_harness_passes_and_shows_a_write_past_the_end(tmp_path):
    source, script = blocks("docs/suites.md", "cpp")[0], blocks("docs/suites.md", "sh")[0]
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "exactops").symlink_to(command())
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(harness):
        (tmp_path / "harness.cpp").write_text(harness)
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-ec", script], check=False, **options)

    result = run(source)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "PASSED" in result.stdout
    assert "Guards were left out" not in result.stdout
    result = run(source.replace("1 / x[i];", "1 / x[i];\n  out[count] = 0;"))
    assert result.returncode == 1
    assert "out-of-bounds-write" in result.stdout
