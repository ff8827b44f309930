"""Runs clang-tidy, a folder at a time: tidy.py LLVM_BIN BUILD_DIR JOBS FILE...

Most of a small file's time goes to its headers, so the files of a folder are checked as one unit.
A few checks need a file by itself, and get it with the libraries' headers precompiled. That also
shows whether it includes the project's headers that it uses.
"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

Flags = tuple[str, ...]

# These look only at the main file, or would take a name in one file to shadow one in another.
FILE_CHECKS = (
    "clang-diagnostic-shadow",
    "misc-unused-alias-decls",
    "misc-unused-using-decls",
    "readability-redundant-preprocessor",
)
PRECOMPILED = (
    "algorithm array atomic chrono cmath filesystem fstream functional locale map memory numeric "
    "optional random set span sstream string thread vector fmt/format.h"
)
TOOLCHAIN = (
    "--gcc-toolchain=/usr",
    "--sysroot=/",
    "-Wno-unknown-warning-option",
    "-fno-caret-diagnostics",
)
# A tenth of the analyzer's default budget for a function, which would take most of an hour.
ANALYZER = ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000")


def read_commands(build: Path) -> dict[Path, tuple[Path, Flags]]:
    """Returns each source's flags, after its object's folder, which tells the targets apart."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        end = words.index("-o")
        commands[Path(entry["file"]).resolve()] = (Path(words[end + 1]).parent, tuple(words[1:end]))
    return commands


class Tidy:
    """Each method that checks returns the findings, which are empty for clean code."""

    def __init__(self, tools: Path, build: Path, scratch: Path) -> None:
        self.tools = tools
        self.build = build
        self.scratch = scratch
        self.precompile = cache(self._precompile)

    def run(self, *arguments: str | Path) -> str:
        extra = (f"--extra-arg={each}" for each in TOOLCHAIN + ANALYZER)
        command = [self.tools / "clang-tidy", "--quiet", *extra, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return f"{done.stdout}{done.stderr}\n" if done.returncode != 0 else ""

    def check_alone(self, file: Path) -> str:
        return self.run("-p", self.build, file)

    def check_together(self, files: list[Path], flags: Flags) -> str:
        folder = Path(mkdtemp(dir=self.scratch))
        dump: list[str | Path] = [self.tools / "clang-tidy", "--dump-config", files[0], "--"]
        (folder / ".clang-tidy").write_bytes(subprocess.check_output(dump))
        # The analyzer enters an included source file only from a file with this name.
        unit = folder / "UnifiedSource.cpp"
        unit.write_text("".join(f'#include "{file}"\n' for file in files))
        others = ",".join(f"-{check}" for check in FILE_CHECKS)
        if findings := self.run(f"--checks={others}", unit, "--", *flags):
            return findings
        header = self.precompile(flags, any(file.stem.endswith("_test") for file in files))
        checks = ",".join(("--checks=-*", *FILE_CHECKS))
        return "".join(self.run(checks, f, "--", *flags, "-include-pch", header) for f in files)

    def _precompile(self, flags: Flags, with_gtest: bool) -> Path:
        header = Path(mkdtemp(dir=self.scratch)) / "standard.hpp"
        names = PRECOMPILED.split() + (["gtest/gtest.h"] if with_gtest else [])
        header.write_text("".join(f"#include <{name}>\n" for name in names))
        result = header.with_suffix(".pch")
        options = ("--no-default-config", *TOOLCHAIN, *flags, "-fpch-instantiate-templates")
        subprocess.run([self.tools / "clang", *options, header, "-o", result], check=True)
        return result


def main(tools: Path, build: Path, jobs: int, files: list[Path], scratch: Path) -> int:
    commands = read_commands(build)
    groups: dict[tuple[Path, Flags], list[Path]] = {}
    for file in files:
        # clang-tidy guesses the flags of a file that CMake does not build. A file that Highway
        # compiles for each target includes itself again.
        is_alone = file not in commands or "HWY_TARGET_INCLUDE" in file.read_text()
        groups.setdefault((file, ()) if is_alone else commands[file], []).append(file)

    tidy = Tidy(tools, build, scratch)
    # Two files would not earn back the precompiling.
    tasks = [partial(tidy.check_together, g, key[1]) for key, g in groups.items() if len(g) > 2]
    tasks += [partial(tidy.check_alone, file) for g in groups.values() if len(g) <= 2 for file in g]
    status = 0
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(lambda task: task(), tasks):
            print(findings, end="", flush=True)
            status |= bool(findings)
    return status


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        sources = [Path(name).resolve() for name in sys.argv[4:]]
        sys.exit(
            main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sources, Path(temporary))
        )
