"""Runs clang-tidy on the build's translation units: tidy.py LLVM_BIN BUILD_DIR JOBS FILE...

Most of a small file's time goes to its headers, so a file is checked along with the others of its
unity build.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

EXTRA_FLAGS = (
    "--gcc-toolchain=/usr",
    "--sysroot=/",
    "-Wno-unknown-warning-option",
    "-fno-caret-diagnostics",
    # A tenth of the analyzer's default budget for a function, which would take most of an hour.
    *("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"),
)


def check(tidy: Path, *arguments: str | Path) -> str:
    """Returns the findings, which are empty for clean code."""
    command = [tidy, "--quiet", *(f"--extra-arg={each}" for each in EXTRA_FLAGS), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{done.stdout}{done.stderr}\n" if done.returncode != 0 else ""


def check_together(tidy: Path, files: list[Path], flags: list[str]) -> str:
    with TemporaryDirectory() as folder:
        settings = subprocess.check_output([tidy, "--dump-config", files[0], "--"])
        Path(folder, ".clang-tidy").write_bytes(settings)
        # The analyzer enters an included source file only from a file with this name.
        unit = Path(folder, "UnifiedSource.cpp")
        unit.write_text("".join(f'#include "{file}"\n' for file in files))
        return check(tidy, unit, "--", *flags)


def main(tidy: Path, build: Path, jobs: int, files: set[Path]) -> int:
    tasks = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.parent.name != "Unity":
            continue
        included = re.findall(r'#include "(.*)"', source.read_text())
        members = [file for name in included if (file := Path(name).resolve()) in files]
        files -= set(members)
        words = shlex.split(entry["command"])
        if members:
            tasks.append(partial(check_together, tidy, members, words[1 : words.index("-o")]))
    # clang-tidy guesses the flags of a file that CMake does not build.
    tasks += [partial(check, tidy, "-p", build, file) for file in sorted(files)]

    status = 0
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(lambda task: task(), tasks):
            print(findings, end="", flush=True)
            status |= bool(findings)
    return status


if __name__ == "__main__":
    sources = {Path(name).resolve() for name in sys.argv[4:]}
    sys.exit(main(Path(sys.argv[1], "clang-tidy"), Path(sys.argv[2]), int(sys.argv[3]), sources))
