"""Runs the examples of the README and of docs/recipes.md, as they stand on those pages."""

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
        for page in ("README.md", "docs/recipes.md")
        for number, source in enumerate(blocks(page, "python"), 1)
    ],
)
def test_a_python_example(source):
    result = python(source)
    assert result.returncode == 0, result.stderr


def test_the_harness_passes_and_shows_a_write_past_the_end(tmp_path):
    (source,), (script,) = blocks("docs/recipes.md", "cpp"), blocks("docs/recipes.md", "sh")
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
