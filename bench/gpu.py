"""Times Gyre on a GPU beside bare cuFFT, and beside JAX and PyTorch where they are installed."""

import argparse
import math
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gpu_sides import Failed, Figures, Sides, Skipped
from gpu_table import milliseconds, print_heading, print_row, race_cells, verdict

# Sides round differently, and a thousand trips amplify that.
AGREEMENT = 0.01
CLOCKS = {"steps": "steps alone", "device": "on the device", "whole": "call to result"}


@dataclass
class Workload:
    title: str
    request: tuple[str, int, int]
    peers: list[str]
    targets: dict[tuple[str, str], float]  # the least speed-up over a peer, by a clock


def fft(batch: int, peers: list[str]) -> Workload:
    return Workload(f"fft, {batch} x 4096 points", ("fft", 4096, batch), peers, {("cufft", "steps"): 1 / 1.1})


def split_step(points: int, trips: int, peers: list[str]) -> Workload:
    targets = {("jax", "whole"): 1.0, ("torch", "whole"): 2.0}
    return Workload(f"split-step, {points} points, {trips} trips", ("split-step", points, trips), peers, targets)


def mandelbrot(side: int) -> Workload:
    return Workload(f"mandelbrot, {side} x {side}", ("mandelbrot", side, 1000), ["jax"], {("jax", "whole"): 5.0})


def workloads(device: str, is_quick: bool) -> list[Workload]:
    # PyTorch takes seconds to start, and has the slowest loop.
    loop_peers = ["jax"] if is_quick else ["jax", "torch"]
    if device == "cpu":
        return [fft(64, ["jax"]), split_step(1024, 20, loop_peers), mandelbrot(64)]
    if is_quick:
        return [fft(2048, ["cufft"]), split_step(1024, 1000, loop_peers), mandelbrot(1024)]
    loops = [split_step(points, 1000, loop_peers) for points in (1024, 2**20)]
    return [fft(16384, ["cufft", "jax"]), *loops, mandelbrot(4096)]


def print_race(workload: Workload, peer: str, ours: Figures, theirs: Figures, is_judged: bool) -> None:
    if not math.isclose(ours["magnitude"], theirs["magnitude"], rel_tol=AGREEMENT):
        raise Failed(f"the mean magnitude is {ours['magnitude']}, and {theirs['magnitude']} in {peer}")
    for clock, title in CLOCKS.items():
        if clock not in theirs:
            continue
        target = workload.targets.get((peer, clock)) if is_judged else None
        outcome = verdict(theirs[clock] / ours[clock], target) if target else ""
        print_row(workload.title, title, peer, *race_cells(ours[clock], theirs[clock]), outcome)


def print_alone(workload: Workload, peer: str, ours: Figures, remark: str) -> None:
    for clock in ("device", "whole"):
        print_row(workload.title, CLOCKS[clock], peer, milliseconds(ours[clock]), remark, "", "")


def race(sides: Sides, workload: Workload, is_judged: bool) -> bool:
    """False if a side failed, or the results differ."""
    try:
        ours = sides.ask("gyre", *workload.request)
    except Failed as reason:
        print_row(workload.title, "", "", f"FAILED: {reason}", "", "", "")
        return False
    has_passed = True
    for peer in workload.peers:
        try:
            print_race(workload, peer, ours, sides.ask(peer, *workload.request), is_judged)
        except Skipped as reason:
            print_alone(workload, peer, ours, f"skipped: {reason}")
        except Failed as reason:
            print_alone(workload, peer, ours, f"FAILED: {reason}")
            has_passed = False
    return has_passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench_gpu", type=Path)
    parser.add_argument("--cpu", action="store_true", help="try the script itself, at small sizes and with no GPU")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller workloads, with no targets")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop and fail after so long")
    options = parser.parse_args()
    device = "cpu" if options.cpu else "cuda"
    is_judged = not options.cpu and not options.quick
    print_heading("Workload", "Clock", "Peer", f"Gyre on {device}", "Peer's time", "Speed-up", "Target on an H100")
    with closing(Sides(options.bench_gpu, device, options.seconds)) as sides:
        failed = [one.title for one in workloads(device, options.quick) if not race(sides, one, is_judged)]
    if failed:
        sys.exit(f"gpu.py: failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
