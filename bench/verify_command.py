"""Times check and gen against run: verify_command.py PATH_OF_EXACTOPS [LOG2_OF_ELEMENTS].

It needs NumPy, and 2 GB of files.
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROUNDS = 3
ALL_CAUSES = (
    "flush-subnormals,fused-multiply-add,reciprocal-multiply,narrow-intermediates,"
    "truncating-cast,ties-away-cast,saturating-cast,saturating-integer,ascend-float64,"
    "swapped-operands,chunked-sections,ignored-section-bounds,diagonal-only,"
    "wide-intermediates,narrowed-operand,integer-through-float,narrowed-result,"
    "recovered-infinities"
)
RUN = "run atan-grad input_0.npy input_1.npy -o out.npy"
HERE = "--overwrite -o ."
CHECK = "check atan-grad input_0.npy input_1.npy --actual actual.npy --json"


class Bench:
    def __init__(self, command: str, folder: Path) -> None:
        self.command = command
        self.folder = folder

    def call(self, line: str) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            [self.command, *line.split()],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode not in (0, 1):
            raise RuntimeError(done.stderr)
        return time.perf_counter() - start, done.stdout

    def time(self, name: str, line: str, rounds: int = ROUNDS) -> None:
        """Takes turns with run, so that both meet the same noise."""
        pairs = [(self.call(line), self.call(RUN)[0]) for _ in range(rounds)]
        ratio = statistics.median(own / run for (own, _), run in pairs)
        seconds = statistics.median(own for (own, _), _ in pairs)
        verdict = ""
        if "--json" in line:
            report = json.loads(pairs[0][0][1])
            verdict = f"{'passes' if report['passed'] else 'fails'} {','.join(report['causes'])}"
        print(f"{name:<44}{seconds:6.2f} s {ratio:6.2f} x run  {verdict}", flush=True)

    def generate(self, dtype: str, elements: int, data: str) -> list[NDArray[Any]]:
        self.call(f"gen atan-grad --dtype {dtype} --shape {elements} --data {data} {HERE}")
        return [np.load(self.folder / f"{name}.npy") for name in ("input_0", "input_1", "golden")]

    def check(self, name: str, actual: NDArray[Any], *flags: str, rounds: int = ROUNDS) -> None:
        np.save(self.folder / "actual.npy", actual)
        for each in flags or [""]:
            self.time(f"{actual.dtype}, {name} {each[:20]}", f"{CHECK} {each}", rounds)


def with_last_bit_flipped(golden: NDArray[Any]) -> NDArray[Any]:
    flipped: NDArray[Any] = golden.view(f"u{golden.itemsize}") ^ 1
    return flipped.view(golden.dtype)


def time_checks(bench: Bench, dtype: str, elements: int) -> None:
    y, dy, golden = bench.generate(dtype, elements, "ordinary")
    bench.check("all equal", golden)
    noisy = with_last_bit_flipped(golden)
    bench.check("1 ULP off", noisy, "", "--accept ulp:1", "--accept close:1e-3,0")
    bench.check("as NumPy", dy * (1 / (1 + y * y)), "", "--accept ulp:4")
    bench.check("index wraps", np.resize(golden[: 1 << 16], elements))
    golden[np.arange(elements, dtype=np.uint32) % 1264 >= 1024] = 0
    bench.check("tails skipped", golden)


def main() -> None:
    elements = 1 << (int(sys.argv[2]) if len(sys.argv) > 2 else 26)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(Path(sys.argv[1]).resolve()), Path(folder))
        for dtype in ("float16", "float32"):
            time_checks(bench, dtype, elements)

        golden = bench.generate("float16", elements // 16, "hard")[2]
        allow = f"--allow {ALL_CAUSES}"
        bench.check("a 16th, 1 ULP off", with_last_bit_flipped(golden), allow, rounds=1)

        gen = f"gen atan-grad --dtype float32 --shape {elements * 40_000_000 >> 26} {HERE}"
        bench.time("gen, of 40 million in 2^26", gen)


if __name__ == "__main__":
    main()
