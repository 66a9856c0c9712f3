"""Time and memory of a piece of work, and the row that sets ours beside a peer's."""

import gc
import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

MB = 1_000_000

# Linux counts a parent's memory in its child's peak, so a bare interpreter starts the command.
_LAUNCHER = """
import json, os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("\\n" + json.dumps([time.perf_counter() - start, peak]), end="", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Measured(NamedTuple):
    seconds: float
    peak_bytes: int
    result: Any


class Row(NamedTuple):
    work: str
    peer: str
    seconds: float
    peer_seconds: float
    peak_bytes: int
    peer_peak_bytes: int
    target: str
    met: bool

    @classmethod
    def of(
        cls, work: str, peer: str, ours: Measured, theirs: Measured, target: str, met: bool
    ) -> "Row":
        figures = (ours.seconds, theirs.seconds, ours.peak_bytes, theirs.peak_bytes)
        return cls(work, peer, *figures, target, met)


def measure_call(work: Callable[[], Any], repeats: int = 5) -> Measured:
    """The best wall time, and the peak that Python and NumPy allocate in one further call."""
    gc.collect()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Measured(min(times), peak, result)


def measure_process(command: Sequence[object], repeats: int = 5) -> Measured:
    """A whole process's best wall time and highest resident memory; the result is its output."""
    figures = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        figures.append(json.loads(done.stderr.rpartition("\n")[2]))
    times, peaks = zip(*figures, strict=True)
    return Measured(min(times), max(peaks), done.stdout)


def print_rows(rows: Iterable[Row]) -> bool:
    """Print a Markdown table, a row as soon as it is measured. True if every target is met."""
    print("| work | peer | ours | peer's | ratio | our memory | peer's memory | target | met |")
    print("|---|---|--:|--:|---|--:|--:|---|---|")
    all_met = True
    for row in rows:
        speed = row.peer_seconds / row.seconds
        cells = [
            row.work,
            row.peer,
            *(_duration(seconds) for seconds in (row.seconds, row.peer_seconds)),
            f"{speed:,.1f}x faster" if speed >= 1.5 else f"{1 / speed:.2f}x the time",
            *(f"{peak / MB:,.1f} MB" for peak in (row.peak_bytes, row.peer_peak_bytes)),
            row.target,
            "yes" if row.met else "no",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        all_met &= row.met
    return all_met


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
