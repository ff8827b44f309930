"""Times check and gen against run: verify_command.py PATH_OF_EXACTOPS. It needs 3 GB of files."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ELEMENTS = 1 << 26
ROUNDS = 3
ALL_CAUSES = (
    "flush-subnormals,fused-multiply-add,reciprocal-multiply,narrow-intermediates,"
    "truncating-cast,ties-away-cast,saturating-cast,saturating-integer,ieee-float64,"
    "swapped-operands,chunked-sections,ignored-section-bounds,diagonal-only,"
    "wide-intermediates,narrowed-operand,integer-through-float,narrowed-result,"
    "recovered-infinities"
)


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

    def against(self, name: str, line: str, run_line: str) -> None:
        """Takes turns with run, so that both meet the same noise."""
        rounds = [(self.call(line), self.call(run_line)[0]) for _ in range(ROUNDS)]
        ratio = statistics.median(own / run for (own, _), run in rounds)
        seconds, output = rounds[-1][0]
        verdict = ""
        if "--json" in line:
            report = json.loads(output)
            verdict = f"{'passes' if report['passed'] else 'fails'} {','.join(report['causes'])}"
        print(f"{name:<40}{seconds:6.2f} s {ratio:6.2f} x run  {verdict}", flush=True)

    def make_case(self, dtype: str, elements: int, data: str) -> tuple[str, str]:
        """Returns the lines of run and of check."""
        self.call(f"gen atan-grad --dtype {dtype} --shape {elements} --data {data} --format bin -o .")
        inputs = " ".join(f"input_{k}.bin@{dtype}:{elements}" for k in range(2))
        return f"run atan-grad {inputs} -o out.bin", f"check atan-grad {inputs} --actual actual.bin --json"

    def spoil(self, change: Callable[[bytearray], None]) -> None:
        output = bytearray((self.folder / "golden.bin").read_bytes())
        change(output)
        (self.folder / "actual.bin").write_bytes(output)


def flip_last_bits(output: bytearray, size: int = 4) -> None:
    output[::size] = output[::size].translate(bytes(byte ^ 1 for byte in range(256)))


def skip_tails(output: bytearray) -> None:
    for start in range(4096, len(output) - 960, 5056):
        output[start : start + 960] = bytes(960)


def wrap_at_65536(output: bytearray) -> None:
    output[:] = output[: 4 << 16] * (len(output) // (4 << 16))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(Path(sys.argv[1]).resolve()), Path(folder))
        run, check = bench.make_case("float32", ELEMENTS, "ordinary")
        bench.spoil(lambda _: None)
        bench.against("check, all equal", check, run)
        bench.spoil(flip_last_bits)
        bench.against("check, all 1 ULP off, under ulp:1", f"{check} --accept ulp:1", run)
        bench.against("check, all 1 ULP off, under close", f"{check} --accept close:1e-5,0", run)
        bench.against("check, all 1 ULP off", check, run)
        bench.spoil(skip_tails)
        bench.against("check, tails skipped", check, run)
        bench.spoil(wrap_at_65536)
        bench.against("check, index wraps", check, run)
        first, second = run.split()[2:4]
        bench.call(f"run atan-grad {second} {first} -o actual.bin")
        bench.against("check, operands swapped", check, run)

        run, check = bench.make_case("float16", 1 << 22, "hard")
        bench.spoil(lambda output: flip_last_bits(output, 2))
        bench.against("check of 2^22, every cause allowed", f"{check} --allow {ALL_CAUSES}", run)

        run, _ = bench.make_case("float32", 40_000_000, "hard")
        gen = "gen atan-grad --dtype float32 --shape 40000000 --format bin -o ."
        bench.against("gen of 40 million", gen, run)


if __name__ == "__main__":
    main()
