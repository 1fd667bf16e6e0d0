"""`python -m benchmarks [NAME ...]` prints the table of speeds, as Markdown."""

import importlib
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Row

HEADER = """\
| Job | Peer | peaslab | First call | Peer's | Ratio | Target | |
|---|---|--:|--:|--:|--:|--:|---|"""


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def line(row: Row) -> str:
    times = (amount(value, row.unit) for value in (row.ours, row.first, row.theirs))
    target = verdict = ""
    if row.target is not None:
        target, verdict = f"{row.target:.2g}×", "met" if row.ratio >= row.target else "**missed**"
        if row.target >= 100:
            target = f"{row.target:.0f}×"
    ratio = amount(row.ratio, "×").replace(" ", "")
    return "| " + " | ".join((row.job, row.peer, *times, ratio, target, verdict)) + " |"


def main(names: list[str]) -> int:
    if names[:1] == ["--here"]:
        for row in importlib.import_module(f"benchmarks.bench_{names[1]}").rows():
            print(line(row), flush=True)
        return 0
    known = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
    if unknown := set(names) - set(known):
        sys.exit(f"There is no benchmark {min(unknown)}; choose from {', '.join(sorted(known))}.")
    print(HEADER, flush=True)
    # A process each, so that first calls pay for their own imports and compilation.
    command = [sys.executable, "-m", "benchmarks", "--here"]
    return max(
        [subprocess.run([*command, name]).returncode != 0 for name in names or sorted(known)]
    )


if __name__ == "__main__":
    sys.exit(int(main(sys.argv[1:])))
