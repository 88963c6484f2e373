"""Times the everyday programs that gpu_pack.mjs saved, on a GPU beside JAX, and compares their results.

GYRE_BENCH_ONLY, a regular expression, runs only the programs whose names match it.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean
from typing import Any, TypedDict

import numpy as np
from gpu_sides import Failed, Figures, Sides, Skipped
from gpu_table import print_heading, print_row, race_cells, verdict

MEAN_TARGET = 2.0
CLOCKS = ("device", "whole")

Array = Any
Race = tuple[Figures, Figures]  # Gyre's and JAX's


class Program(TypedDict):
    name: str
    elementsPerStep: int
    tolerance: float
    hasOtherDraws: bool


def distance(ours: Array, theirs: Array, has_other_draws: bool) -> float:
    """The norm of the difference over the norm of theirs, as in `./dev bench everyday`."""
    if ours.size != theirs.size:
        return float("inf")
    ours, theirs = (array.ravel().astype(np.result_type(array, np.float64)) for array in (ours, theirs))
    if has_other_draws:
        ours, theirs = (np.array([array.mean(), array.std()]) for array in (ours, theirs))
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def race(sides: Sides, folder: Path, program: Program) -> Race:
    with tempfile.TemporaryDirectory() as scratch:
        files = {side: Path(scratch, f"{side}.npy") for side in ("gyre", "jax")}
        ours, theirs = (sides.ask(side, "saved", folder / program["name"], file) for side, file in files.items())
        apart = distance(np.load(files["gyre"]), np.load(files["jax"]), program["hasOtherDraws"])
    if not apart <= program["tolerance"]:
        raise Failed(f"the results differ by {apart:.3g}, and may by {program['tolerance']:.3g}")
    return ours, theirs


def cells_of(ours: Figures, theirs: Figures) -> list[str]:
    return [cell for clock in CLOCKS for cell in race_cells(ours[clock], theirs[clock])]


def race_all(sides: Sides, folder: Path, programs: list[Program]) -> dict[str, Race]:
    """Leaves out those that fail."""
    races = {}
    for program in programs:
        try:
            races[program["name"]] = race(sides, folder, program)
            cells = cells_of(*races[program["name"]])
        except Failed as reason:
            cells = [f"FAILED: {reason}", *[""] * 5]
        print_row(program["name"], program["elementsPerStep"], *cells)
    return races


def print_mean(races: list[Race], is_judged: bool) -> None:
    ours, theirs = (
        {clock: geometric_mean(figures[clock] for figures in side) for clock in CLOCKS}
        for side in zip(*races, strict=True)
    )
    print_row(f"geometric mean of {len(races)}", "", *cells_of(ours, theirs))
    if is_judged:
        outcome = verdict(theirs["device"] / ours["device"], MEAN_TARGET)
        print(f"\nTarget on an H100, for the mean on the device: {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench_gpu", type=Path)
    parser.add_argument("folder", type=Path, help="what gpu_pack.mjs wrote")
    parser.add_argument("--cpu", action="store_true", help="try the script itself, with no GPU")
    options = parser.parse_args()
    device = "cpu" if options.cpu else "cuda"
    packed: list[Program] = json.loads((options.folder / "programs.json").read_text())
    programs = [program for program in packed if re.search(os.environ.get("GYRE_BENCH_ONLY", ""), program["name"])]
    if not programs:
        sys.exit(f"gpu_everyday.py: GYRE_BENCH_ONLY matches none of: {', '.join(one['name'] for one in packed)}")

    titles = [title for clock in ("on the device", "call to result") for title in (f"Gyre, {clock}", "JAX", "Speed-up")]
    print_heading(f"Program, on {device}", "Elements a step", *titles)
    with closing(Sides(options.bench_gpu, device)) as sides:
        try:
            races = race_all(sides, options.folder, programs)
        except Skipped as reason:
            sys.exit(f"gpu_everyday.py: the results cannot be checked without JAX: {reason}")
    if races:
        print_mean(list(races.values()), is_judged=not options.cpu and len(races) == len(packed))
    if failed := [program["name"] for program in programs if program["name"] not in races]:
        sys.exit(f"gpu_everyday.py: failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
