"""Times Millrace beside its peers, checks that their outputs are equal, and prints the tables of docs/performance.md.

    make bench ARGS="[--scale 0.1] [--only ingest,seek] [--part peers|wide]"

Run it on a quiet machine.
"""

import argparse
import importlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from costs import Row

JOBS = ["ingest", "export", "rekey", "seek", "decode", "steady"]


def print_table(header: list[str], lines: Iterable[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *lines]:
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def ratio(theirs: float, ours: float, target: float | None) -> str:
    verdict = "" if target is None else f" (target {target:g}x{'' if theirs / ours >= target else ', missed'})"
    return f"{theirs / ours:.1f}x{verdict}"


def peer_line(row: Row) -> list[str]:
    ours, theirs = row.ours, row.theirs
    assert theirs is not None
    return [
        row.job, f"{row.records:,}", row.peer,
        f"{ours.cpu_seconds:.2f} / {theirs.cpu_seconds:.1f}", ratio(theirs.cpu_seconds, ours.cpu_seconds, row.cpu_target),
        f"{ours.peak_mib:.0f} / {theirs.peak_mib:.0f}", ratio(theirs.peak_mib, ours.peak_mib, row.memory_target),
        ratio(theirs.wall_seconds, ours.wall_seconds, row.wall_target), f"{row.floor_seconds:.2f}" if row.floor_seconds else "",
    ]


def wide_line(row: Row) -> list[str]:
    cost = row.ours
    per_record = f"{cost.cpu_seconds / row.records * 1e6:.2f}" if row.records else ""
    return [row.job, f"{row.records:,}", f"{cost.cpu_seconds:.2f}", per_record,
            f"{cost.wall_seconds:.2f}", f"{cost.peak_mib:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of every input")
    parser.add_argument("--only", type=lambda text: text.split(","), default=JOBS, help=f"some of {','.join(JOBS)}")
    parser.add_argument("--part", choices=["peers", "wide"], help="one of the two tables")
    parser.add_argument("--save", type=Path, help="also write the rows as JSON, for bench/chart.py")
    args = parser.parse_args()

    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    print(f"{len(os.sched_getaffinity(0))} cores of {model}\n", flush=True)
    rows: list[Row] = []
    for function in {"peers": ["run"], "wide": ["wide"], None: ["run", "wide"]}[args.part]:
        for module in map(importlib.import_module, args.only):
            if not hasattr(module, function):
                continue
            print(f"{module.__name__}.{function} ...", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                rows += getattr(module, function)(Path(scratch), args.scale)
            if args.save:
                args.save.write_text(json.dumps([asdict(row) for row in rows]))
    print_table(["Job", "Records", "Peer", "CPU s, ours / peer's", "CPU", "Peak MiB, ours / peer's", "Memory", "Wall time",
                 "Floor, CPU s"], (peer_line(row) for row in rows if row.theirs))
    print_table(["Case", "Records", "CPU s", "CPU µs a record", "Wall s", "Peak MiB"],
                (wide_line(row) for row in rows if not row.theirs))


if __name__ == "__main__":
    main()
