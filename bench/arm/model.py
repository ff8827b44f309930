"""Models the NEON loops' cycles: model.py PROGRAM, where PROGRAM is calls.cpp, linked statically.

qemu records the instructions that each call executes, and llvm-mca times them as straight-line
code. The difference between two lengths leaves out what a call costs whatever its length.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

CORES = ("tsv110", "neoverse-n1", "neoverse-v2")


def output_of(*command: str, text: str | None = None) -> str:
    return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_instructions(program: str) -> tuple[dict[int, str], int]:
    """Returns the instruction at each address, and the address of `mark`."""
    listing = output_of("llvm-objdump-19", "-d", "--no-show-raw-insn", "--mattr=+fullfp16", program)
    instructions = {}
    for address, text in re.findall(r"^ *([0-9a-f]+):\s+(.*)$", listing, re.MULTILINE):
        # llvm-mca follows no branch, so any target serves. It gives a call 100 cycles, and
        # warns of a return.
        text = re.sub(r"0x[0-9a-f]+ <.*>", "anywhere", text.split("//")[0])
        text = re.sub(r"^ret\b.*", "br x30", text)
        instructions[int(address, 16)] = re.sub(r"^bl(r?)\b", r"b\1", text)
    (mark,) = re.findall(r"^([0-9a-f]+) <mark>:", listing, re.MULTILINE)
    return instructions, int(mark, 16)


def trace_calls(program: str) -> list[tuple[str, str]]:
    """Returns the line that the program prints for each call, with the call's instructions."""
    instructions, mark = read_instructions(program)
    # qemu 8.1 renamed the option.
    stepping = "-one-insn-per-tb"
    if stepping not in output_of("qemu-aarch64", "-h"):
        stepping = "-singlestep"
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "trace"
        qemu = ("qemu-aarch64", "-cpu", "neoverse-n1", stepping, "-d", "exec,nochain")
        labels = output_of(*qemu, "-D", str(log), program).splitlines()
        addresses = re.findall(r"\[[0-9a-f]+/([0-9a-f]+)/", log.read_text())
    stretches: list[list[str]] = [[]]
    for address in (int(each, 16) for each in addresses):
        if address == mark:
            stretches.append([])
        else:
            stretches[-1].append(instructions.get(address, "nop"))
    return list(zip(labels, ("\n".join(each) for each in stretches[1::2]), strict=True))


def count_cycles(code: str, core: str) -> int:
    views = ("--all-views=false", "--summary-view")
    target = ("--mtriple=aarch64", f"--mcpu={core}")
    report = output_of("llvm-mca-19", *target, "--iterations=1", *views, text=code)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def main() -> None:
    calls: dict[str, dict[str, list[tuple[int, str]]]] = {}
    for label, code in trace_calls(sys.argv[1]):
        case, contender, size = label.split("\t")
        calls.setdefault(case, {}).setdefault(contender, []).append((int(size), code))

    def cycles_for_16_bytes(lengths: list[tuple[int, str]], core: str) -> float:
        (short_size, short), (long_size, long) = lengths
        return (
            16 * (count_cycles(long, core) - count_cycles(short, core)) / (long_size - short_size)
        )

    print("Modelled cycles for 16 bytes of output, with a bare loop's in parentheses.\n")
    print("| |", " | ".join(f"`{core}`" for core in CORES), "|")
    print("| --- " * (1 + len(CORES)) + "|")
    for case, by_contender in calls.items():
        cells = (
            f"{cycles_for_16_bytes(by_contender['exactops'], core):.1f} "
            f"({cycles_for_16_bytes(by_contender['bare'], core):.1f})"
            for core in CORES
        )
        print(f"| {case} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
