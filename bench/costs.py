"""What every benchmark shares: measuring a process, and a row of the report."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from support.services import ROOT
from support.worker import BIN, memory_mib

PEERS = ROOT / "bench/peers"
MILLRACE = BIN / "millrace"


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Row:
    """One job beside one peer. A wide case has no peer. A target is the least ratio of the peer's cost to ours."""

    job: str
    records: int
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None
    cpu_target: float | None = None
    memory_target: float | None = None
    wall_target: float | None = None
    floor_seconds: float | None = None


def measure(command: Sequence[object]) -> tuple[Cost, str]:
    """Runs a program to its end. Returns the costs of its whole process, and its standard output."""
    # GNU time starts the program, because a child of this process would inherit our peak memory.
    with tempfile.NamedTemporaryFile("r") as usage:
        begun = time.monotonic()
        done = subprocess.run(["time", "-f", "%U %S %M", "-o", usage.name, *map(str, command)], capture_output=True, text=True,
                              env=os.environ | {"AWS_EC2_METADATA_DISABLED": "true"})
        wall = time.monotonic() - begun
        if done.returncode:
            raise RuntimeError(f"{command} ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        user, system, peak_kib = map(float, usage.read().split())
    return Cost(user + system, wall, peak_kib / 1024), done.stdout


def cost_so_far(pid: int) -> tuple[float, float]:
    """The CPU seconds and peak MiB of a running process."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), memory_mib(pid)


def run_millrace(scratch: Path, documents: list[dict[str, Any]], *args: object) -> tuple[Cost, Any]:
    """Measures `millrace run`. Returns its costs and its final status."""
    manifest = scratch / "bench.yaml"
    manifest.write_text(yaml.safe_dump_all(documents))
    cost, output = measure([MILLRACE, "run", "-f", manifest, "-o", "json", *args])
    return cost, json.loads(output)


def floor_seconds(*arguments: object) -> float:
    """The CPU time of a bare loop: see floors/main.cc."""
    return float(measure([ROOT / "build/release/tools/floors", *arguments])[1])


def run_peer(command: Sequence[object]) -> dict[str, Any]:
    """Runs a peer, which measures itself, and returns the JSON on its last line."""
    return dict(json.loads(measure(command)[1].splitlines()[-1]))
