"""Times Gyre on a GPU beside bare cuFFT, and beside JAX and PyTorch where they are installed.

Usage: gpu.py BENCH_GPU [--cpu]. `--cpu` tries the script itself, at small sizes and with no GPU.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PEERS = Path(__file__).with_name("gpu_peers.py")
# Sides round differently, and a thousand trips amplify that.
AGREEMENT = 0.01


@dataclass
class Workload:
    title: str
    name: str
    size: int
    count: int
    targets: dict[str, float]  # the least speed-up over each peer


def workloads(small: bool) -> list[Workload]:
    batch, points, side, trips = (64, 4096, 64, 20) if small else (16384, 2**20, 4096, 1000)
    loop_targets = {"jax": 1.0, "torch": 2.0}
    return [
        Workload(f"fft, {batch} x 4096 points", "fft", 4096, batch, {} if small else {"cufft": 1 / 1.1}),
        Workload(f"split-step, 1024 points, {trips} trips", "split-step", 1024, trips, loop_targets),
        Workload(f"split-step, {points} points, {trips} trips", "split-step", points, trips, loop_targets),
        Workload(f"mandelbrot, {side} x {side}", "mandelbrot", side, 1000, {"jax": 5.0}),
    ]


def measure(command: list[str], workload: Workload) -> dict[str, Any]:
    """Each side has a process, and so the GPU, to itself."""
    arguments = [*command, workload.name, str(workload.size), str(workload.count)]
    done = subprocess.run(arguments, stdout=subprocess.PIPE, text=True, env={**os.environ, "GYRE_CUDA_LOG": "1"})
    if done.returncode != 0:
        sys.exit(f"gpu.py: {' '.join(arguments)} failed")
    result: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return result


def milliseconds(result: dict[str, Any]) -> str:
    return f"{1000 * result['seconds']:.4g} ms"


def compare(ours: dict[str, Any], theirs: dict[str, Any], target: float, judged: bool) -> str:
    if "skipped" in theirs:
        return f"skipped: {theirs['skipped']} | |"
    if not abs(ours["meanMagnitude"] / theirs["meanMagnitude"] - 1) < AGREEMENT:
        sys.exit(f"gpu.py: the results differ: {ours} and {theirs}")
    speed_up = theirs["seconds"] / ours["seconds"]
    verdict = f"{target:.3g} x {'met' if speed_up >= target else 'MISSED'}" if judged else ""
    return f"{milliseconds(theirs)} | {speed_up:.3g} x | {verdict}"


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--cpu"]):
        sys.exit(__doc__)
    program, device = sys.argv[1], "cpu" if sys.argv[2:] else "cuda"
    print(f"| Workload | Gyre on {device} | Peer | Peer's time | Speed-up | Target on an H100 |\n" + "|---" * 6 + "|")
    for workload in workloads(small=device == "cpu"):
        ours = measure([program, device], workload)
        for peer, target in workload.targets.items():
            theirs = measure([program, peer] if peer == "cufft" else [sys.executable, str(PEERS), peer, device], workload)
            cells = compare(ours, theirs, target, judged=device == "cuda")
            print(f"| {workload.title} | {milliseconds(ours)} | {peer} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
