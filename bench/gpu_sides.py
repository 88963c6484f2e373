"""The processes that gpu.py and gpu_everyday.py time: one for each side, which serves all of its workloads.

A request is a line of three fields, parted by tabs:

    WORKLOAD  SIZE    COUNT        one of gpu_workloads.hpp
    saved     FOLDER  RESULT.npy   a program that gpu_pack.mjs saved, and where to write its result

The reply is a line, `device=SECONDS whole=SECONDS ...`, with the clocks of gpu_timing.hpp and the result's mean
`magnitude`; or else `skipped: REASON`. A side that fails says why on standard error, and exits.
"""

import contextlib
import math
import os
import select
import subprocess
import sys
import time
from pathlib import Path

PEERS = Path(__file__).with_name("gpu_peers.py")
# One workload that hangs must not take all the time of the others.
MOST_SECONDS_FOR_A_REQUEST = 90

Figures = dict[str, float]


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


class Sides:
    """Starts each side when it is first asked, and again after a failure, which may have spoilt its context."""

    def __init__(self, bench_gpu: Path, device: str, seconds: float = math.inf) -> None:
        self._commands = {
            "gyre": [str(bench_gpu), device],
            "cufft": [str(bench_gpu), "cufft"],
            **{peer: [sys.executable, "-B", str(PEERS), peer, device] for peer in ("jax", "torch")},
        }
        self._deadline = time.monotonic() + seconds
        self._running: dict[str, subprocess.Popen[str]] = {}

    def ask(self, side: str, *request: object) -> Figures:
        """Only one side works at a time, so it has the GPU to itself."""
        seconds = min(MOST_SECONDS_FOR_A_REQUEST, self._deadline - time.monotonic())
        if seconds <= 0:
            raise Failed("no time was left")
        process = self._running.get(side) or self._start(side)
        assert process.stdin and process.stdout
        # If it has exited, the reply is empty.
        with contextlib.suppress(BrokenPipeError):
            print(*request, sep="\t", file=process.stdin, flush=True)
        has_answered = select.select([process.stdout], [], [], seconds)[0]
        reply = process.stdout.readline().strip() if has_answered else ""
        if not reply:
            self._stop(side)
            raise Failed(f"{side} exited" if has_answered else f"{side} was stopped after {seconds:.0f} s")
        if reply.startswith("skipped: "):
            raise Skipped(reply.removeprefix("skipped: "))
        return {name: float(value) for name, value in (field.split("=") for field in reply.split())}

    def close(self) -> None:
        for side in list(self._running):
            self._stop(side)

    def _start(self, side: str) -> subprocess.Popen[str]:
        self._running[side] = subprocess.Popen(
            self._commands[side],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "GYRE_CUDA_LOG": "1"},
        )
        return self._running[side]

    def _stop(self, side: str) -> None:
        with contextlib.suppress(BrokenPipeError), self._running.pop(side) as process:
            process.kill()
